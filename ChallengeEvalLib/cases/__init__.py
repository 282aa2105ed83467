"""What a case is, and how cases are found in folders and ZIPs."""

"""What every part uses: errors, findings, limits, names, colours, and files that are written whole."""

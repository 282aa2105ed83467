"""Everything that derives from the record: CSV tables, figures and HTML pages."""

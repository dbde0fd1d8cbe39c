"""One reader for each kind of table. Each gives columns of text; kb/table.py chooses among them."""

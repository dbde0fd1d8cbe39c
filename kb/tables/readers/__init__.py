"""One reader for each kind of table. Each gives columns of text; kb/tables/table.py chooses among them."""

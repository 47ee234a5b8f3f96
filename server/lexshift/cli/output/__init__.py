"""What the commands write: tables, exports, figures and the report."""

"""A batch as JSON Lines, CSV, a workbook or Parquet."""

"""The charts, each written once in Vega-Lite for the report and for SVG and PDF files."""

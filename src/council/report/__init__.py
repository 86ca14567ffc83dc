"""A verdict, and all that is rendered from it: pages, plots, tables, JUnit and summaries."""

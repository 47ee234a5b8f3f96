"""All conversion between the API's messages and the types of the analysis."""

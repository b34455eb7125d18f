"""Which of many like records are worth showing. JSON arrays and tables share this."""

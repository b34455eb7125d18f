"""What providers reported through the proxy: one line of the record for each request, and their sum."""

# What came before a miss in the provider's cache.
PAUSE, CHANGE, COMPACTION, OTHER = CAUSES = "pause", "host_change", "compaction", "other"

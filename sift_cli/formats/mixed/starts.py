"""How a part's heading and a JSON value start."""

HEAD_STARTS = ("==> ", "===", "--- ", "$ ")
JSON_STARTS = ('{\n  "', '{\n    "', '{\n\t"', '{"', "[\n  {", "[\n    {", '[{"')

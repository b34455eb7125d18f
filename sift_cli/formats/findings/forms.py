"""The cuts that make a rule shorter. A form is any sum of them."""

SHORT_PLACES = 1 << 0  # a file is named once for its positions
FOLDER = 1 << 1  # that all share, even a short one
BRACES = 1 << 2  # a folder is named once for its files, and examples lose a long shared one
COLUMNS = 1 << 3
NAMES = 1 << 4  # they leave their sentences, and follow their places
FIRST_NAMES = 1 << 5  # even those of a rule's second and third message
ALL_NAMES = 1 << 6  # even long ones, and those of a rule with few messages
NUMBERS = 1 << 7  # where nothing else differs
TITLES = 1 << 8  # of tests, which become part of the wording
EXCERPT = 1 << 9
IDLE_NOTES = 1 << 10  # those that point at a manual, or that the rule has had
OTHER_NOTES = 1 << 11  # those of all but the first finding
NOTES = 1 << 12

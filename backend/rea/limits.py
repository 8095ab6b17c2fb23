"""The sizes past which input is refused. `docs/data.md` lists them for users."""

GB = 10**9

IMAGE_PIXELS = 10**9
WHOLE_IMAGE_PIXELS = 250 * 10**6  # Of a file that cannot be decoded in strips.
IMAGE_SIDE = 500_000
IMAGE_BYTES = 4 * GB
VIDEO_BYTES = 100 * GB
LABEL_FILE_BYTES = 1 * GB
ZIP_BYTES = 100 * GB
ZIP_FILES = 1_000_000
REQUEST_BYTES = 32 * 10**6
REGIONS_PER_IMAGE = 50_000
OUTLINE_POINTS = 20_000  # In an edit.
EXPRESSION_CHARACTERS = 1_000
PASSAGE_CHARACTERS = 4_000  # A prompt, the guidelines, or a text about an image.
PATH_CHARACTERS = 600
CATEGORIES = 2_000
TRAINING_MINUTES, USUAL_TRAINING_MINUTES = 24 * 60, 20

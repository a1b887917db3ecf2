"""The studio: a page in the browser whose pictures come from the renderer. Needs the `studio` extra."""

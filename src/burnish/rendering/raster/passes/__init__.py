"""The compute passes that turn visibility into pixels."""

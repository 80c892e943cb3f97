"""The operators and sensors that need no provider package."""

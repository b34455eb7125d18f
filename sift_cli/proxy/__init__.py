"""`sift proxy`: a local server that shortens requests on their way to a provider."""

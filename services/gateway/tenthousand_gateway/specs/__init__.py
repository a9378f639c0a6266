"""The OpenAPI and AsyncAPI documents, made from the routes and the types that they use."""

"""Routes for operators."""

from litestar.handlers import HTTPRouteHandler

handlers: list[HTTPRouteHandler] = []

"""The language server. Only `lockstep lsp` imports it, as pygls is optional."""

__version__: str
ir_layer_typed_pointers_enabled: bool

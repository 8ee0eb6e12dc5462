"""What the model services share: LoRA adapters over pretrained models, training, and a fast runtime."""

import fairverse.compat  # noqa: F401  (serves this package's old names)

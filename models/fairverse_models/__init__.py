"""What the model services share: adapters over pretrained models, training, and a fast runtime."""

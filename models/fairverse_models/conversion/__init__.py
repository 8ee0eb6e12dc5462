"""Fills CTranslate2's model specifications from a base model and its adapter."""

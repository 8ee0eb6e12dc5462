"""The sentiment service: is a verse negative, neutral or positive?"""

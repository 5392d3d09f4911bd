"""The program that decodes one picture with Pillow's limit raised to ours. opening.py starts it."""

import io
import pickle
import sys

from PIL import Image

from mark1.cards.limits import MAX_PIXELS
from mark1.cards.pictures.opening import decode
from mark1.errors import InputError

if __name__ == "__main__":
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    name, content, side = pickle.load(sys.stdin.buffer)
    try:
        pickle.dump(decode(name, io.BytesIO(content), side), sys.stdout.buffer)
    except InputError as error:
        pickle.dump(error, sys.stdout.buffer)

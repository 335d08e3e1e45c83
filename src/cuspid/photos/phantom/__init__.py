"""A drawn patient whose true boxes, numbers and grades are known, for the demo and for tests.

phantom = Phantom(seed=1, decay={36: 2})
photo = phantom.photo("lower")    # .pixels, and .teeth with box, fdi and grade
phantom.save(folder)              # the five standard views as JPEG files
"""

from cuspid.photos.phantom.patient import STANDARD_VIEWS, Phantom, PhantomPhoto, PhantomTooth

__all__ = ["STANDARD_VIEWS", "Phantom", "PhantomPhoto", "PhantomTooth"]

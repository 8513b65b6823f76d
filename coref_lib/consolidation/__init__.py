"""What follows any model's arcs, so that an entity holds together through a book or a talk."""

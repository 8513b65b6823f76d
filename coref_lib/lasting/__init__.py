"""What follows any model's arcs, so that an entity lasts through a book or a conversation."""

"""What a report says of a session, ready for the page or an export. A `Disclosure` decides what it may quote."""

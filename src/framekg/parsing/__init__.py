"""Records to tagged, parsed sentences, and the verb–noun pairs in them."""

package wake

// For returns a handle on the same engine that sees only one owner's wakes, and
// registers wakes as that owner's. Keys, lists and caps are the owner's own, and
// another's wake is [ErrNotFound] in the same words as a wake that never existed.
// The engine that [New] returns sees every wake.
//
// An owner is 1 to 128 bytes of text, compared exactly. For is cheap, and cannot
// fail: a handle for an empty or malformed owner, or one made from another
// owner's handle, refuses every call on wakes with a [*FieldError].
func (e *Engine) For(owner string) *Engine {
	handle := *e
	handle.scope = e.scope.For(owner)
	handle.manager = e.manager.For(handle.scope)
	return &handle
}

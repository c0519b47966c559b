package archive

import "testing"

// HoldNothingInMemory makes every archive a large one, for the length of a test.
func HoldNothingInMemory(t *testing.T) {
	was := heldInMemory
	heldInMemory = 0
	t.Cleanup(func() { heldInMemory = was })
}

package record

// extensions lays out the fields that were added after format 1. To store a new
// field, add a line with the next tag:
//
//	c.extension(7, func() { c.string(&w.Plan.Example) })
//
// A released tag keeps its meaning and its layout for good.
func (c *codec) extensions(w *Wake) {
}

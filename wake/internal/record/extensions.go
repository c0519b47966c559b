package record

// extensions lays out the fields that were added after format 1. To store a new
// field, add a line with the next tag:
//
//	c.extension(99, func() { c.string(&w.Plan.Example) })
//
// A released tag keeps its meaning and its layout for good.
func (c *codec) extensions(w *Wake) {
	c.extension(1, func() { c.string(&w.Plan.Owner) })
	c.extension(2, func() { packList(c, &w.Plan.Tags, c.string) })
	c.extension(3, func() { c.int(&w.Plan.Updates) })
	c.extension(4, func() { c.string(&w.Plan.FirstRequest) })
	c.extension(10, func() { packList(c, &w.Plan.Notify, c.string) })
	c.extension(11, func() { c.string(&w.Plan.OnlyTarget) })
	c.extension(15, func() { c.string(&w.Plan.Station) })
}

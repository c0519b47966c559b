package record

import (
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// extensions lays out the fields that were added after format 1. To store a new
// field, add a line with the next tag:
//
//	c.extension(99, func() { c.string(&w.Plan.Example) })
//
// A released tag keeps its meaning and its layout for good.
func (c *codec) extensions(w *Wake, old *oldWindows) {
	c.extension(1, func() { c.string(&w.Plan.Owner) })
	c.extension(2, func() { packList(c, &w.Plan.Tags, c.string) })
	c.extension(3, func() { c.int(&w.Plan.Updates) })
	c.extension(4, func() { c.string(&w.Plan.FirstRequest) })
	c.extension(5, func() { c.bool(&w.State.Revised) })
	c.extension(6, func() { c.bool(&w.State.Unproven) })
	c.extension(10, func() { packList(c, &w.Plan.Notify, c.string) })
	c.extension(11, func() { c.string(&w.Plan.OnlyTarget) })
	c.extension(15, func() { c.string(&w.Plan.Station) })
	c.extension(25, func() {
		for i := range w.State.Announced {
			packOptional(c, &w.State.Announced[i].Likeliest, func(l *webhook.Likeliest) {
				c.time(&l.Start)
				c.time(&l.End)
				c.float(&l.Confidence)
			})
		}
	})
	c.extension(26, func() {
		for i := range w.State.Announced {
			c.time(&w.State.Announced[i].ToldUntil)
		}
	})
	c.extension(35, func() { c.time(&w.State.MissedSince) })
	c.extension(36, func() {
		packOptional(c, &w.State.Gap, func(g *webhook.Gap) {
			c.time(&g.From)
			c.time(&g.Until)
			c.string(&g.Cause)
			c.time(&g.ExpectedStart)
		})
	})
	c.extension(37, func() {
		c.time(&w.State.Outlook.From)
		packText(c, &w.State.Outlook.Chances)
	})
	c.extension(50, func() { c.bool(&w.Plan.Guard) })
	c.extension(51, func() { c.string(&w.Plan.NotifyBetween) })
	c.extension(52, func() { c.time(&w.State.InterruptedAt) })
	if old != nil {
		c.extension(53, func() { packList(c, &old.watched, c.oldWatched) })
		c.extension(54, func() { packOptional(c, &old.expected, c.window) })
	}
	c.extension(55, func() { c.bool(&w.Plan.WatchForPeople) })
	c.extension(56, func() { c.bool(&w.Plan.Hazard) })
	c.extension(57, func() { c.time(&w.State.WithdrawnUntil) })
	c.extension(58, func() { c.bool(&w.State.Blind) })
	c.extension(59, func() { packText(c, &w.Plan.Units) })
	c.extension(70, func() { packList(c, &w.Plan.Then, func(s *spec.Step) { packJSON(c, s) }) })
	c.extension(71, func() { packList(c, &w.State.ExpectedSteps, c.time) })
	c.extension(72, func() {
		for i := range w.State.Announced {
			packList(c, &w.State.Announced[i].Steps, c.time)
		}
	})
}

package statuspage

import (
	"fmt"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

type fact struct{ Name, Value string }

func factsOf(w *wake.Wake, l local) []fact {
	var facts []fact
	add := func(applies bool, name, value string) {
		if applies {
			facts = append(facts, fact{name, value})
		}
	}
	when := func(name string, t time.Time) { add(!t.IsZero(), name, l.moment(t)) }

	c := w.Condition
	readable := len(c.Rules) > 0
	add(readable, "Site", fmt.Sprintf("%v, %v", c.Location.Latitude, c.Location.Longitude))
	add(readable, "Window", textutil.Count(c.ForHours, "hour")+" in a row")
	if w.Window != nil {
		when("Holds until", w.Window.ClearUntil)
	}
	when("Not before", c.NotBefore)
	when("Deadline", c.ExpiresAt)
	add(readable, "Fires", fmt.Sprintf("up to %d h before the window", c.LeadHours))
	add(c.MinNoticeHours > 0, "Notice", fmt.Sprintf("at least %d h", c.MinNoticeHours))
	add(c.Confirmations > 1, "Confirmations", textutil.Count(c.Confirmations, "check")+" in a row")
	add(c.Hazard, "Warns", "from a chance of "+figure(100*c.Confidence)+"%")
	add(c.Confidence > 0 && !c.RequireConfidence && !c.Hazard, "Confidence", "aims for "+figure(100*c.Confidence)+"%")
	add(c.RequireConfidence, "Confidence", "requires "+figure(100*c.Confidence)+"%")
	add(c.Hazard, "Warning", "of each spell, and again if it worsens or passes by; not a safety system")
	add(c.Watch && !c.Hazard, "Watch", "revokes a window that fails before it starts")
	add(c.Guard, "Guard", "interrupts a window that fails while under way; not a safety system")
	add(c.NotifyBetween != "", "Notifies", c.NotifyBetween+", local time")
	add(len(c.Notify) > 0, "Targets", strings.Join(c.Notify, ", "))
	add(c.Repeat && !c.Hazard, "Repeat", "fires once for each clear run")
	add(c.Station != "", "Station", c.Station)
	add(w.Source != "", "Source", w.Source)
	add(readable, "Cost", textutil.Count(w.Stats.Checks, "check")+", "+textutil.Count(w.Stats.UpstreamCalls, "upstream call"))
	when("Registered", w.CreatedAt)
	when("Last forecast", w.CheckedAt)
	when("Interrupted", w.InterruptedAt)
	when("Settled", w.SettledAt)
	add(w.Owner != "", "Owner", textutil.Line(w.Owner, longestText))
	add(w.Revision > 1, "Revision", fmt.Sprint(w.Revision))
	add(w.Key != "", "Key", textutil.Line(w.Key, longestText))
	add(true, "Id", w.ID)
	return facts
}

package nws

import (
	"cmp"
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
)

var _ lookup.AlertSource = (*Source)(nil)

// Alerts implements [lookup.AlertSource].
func (s *Source) Alerts(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*lookup.Alerts, error) {
	// An empty list means nothing until we know that the site is covered. If that
	// cannot be learnt, alerts are still worth showing.
	at, unlocated := s.locate(ctx, up, site)
	if unlocated != nil && !mayBeLocal(unlocated) {
		return nil, unlocated
	}
	reply, err := s.get(ctx, up, "/alerts/active?status=actual&point="+feed.Point(site))
	if err != nil {
		return nil, err
	}
	var body struct {
		Updated  time.Time
		Features feed.List[struct{ Properties alert }]
	}
	if err := decode(reply, &body); err != nil {
		return nil, err
	}
	if body.Features == nil {
		return nil, feed.Malformed("it has no list of alerts")
	}
	found := &lookup.Alerts{Origin: lookup.Origin{Zone: at.zone}, Updated: body.Updated.UTC()}
	for _, f := range body.Features {
		if a := f.Properties; a.inForce() {
			found.Alerts = append(found.Alerts, lookup.Alert{
				Event: a.Event, Headline: a.Headline, Severity: lookup.ParseSeverity(a.Severity),
				Area: a.AreaDesc, Description: a.Description, Instruction: a.Instruction, Sender: a.SenderName,
				Onset: cmp.Or(a.Onset, a.Effective).UTC(),
				Ends:  cmp.Or(a.Ends, a.Expires).UTC(), // Expires ends the message, often before the weather
			})
		}
	}
	if len(found.Alerts) == 0 && unlocated != nil {
		return nil, unlocated
	}
	return found, nil
}

type alert struct {
	Event, Headline, Severity, AreaDesc  string
	Description, Instruction, SenderName string
	Status, MessageType                  string
	Effective, Onset, Expires, Ends      time.Time
}

// inForce leaves out only what is known to be no warning.
func (a alert) inForce() bool {
	switch a.Status {
	case "Exercise", "System", "Test", "Draft":
		return false
	}
	return a.MessageType != "Cancel" && a.MessageType != "Ack" && a.MessageType != "Error"
}

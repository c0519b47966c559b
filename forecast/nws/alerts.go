package nws

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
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
	// The list may repeat a message, and still hold those that later ones replace.
	replaced := map[string]bool{}
	for _, f := range body.Features {
		for _, id := range f.Properties.replaces() {
			replaced[id] = true
		}
	}
	for _, f := range body.Features {
		if a := f.Properties; a.inForce() && (a.ID == "" || !replaced[a.ID]) {
			replaced[a.ID] = true
			found.Alerts = append(found.Alerts, lookup.Alert{
				Event: a.Event, Headline: a.Headline, Severity: lookup.ParseSeverity(a.Severity),
				Area: a.AreaDesc, Description: a.Description, Instruction: a.Instruction, Sender: a.SenderName,
				Onset: cmp.Or(a.Onset, a.Effective).UTC(),
				Ends:  a.end().UTC(),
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
	ID, Status, MessageType              string
	Effective, Onset, Expires, Ends      time.Time
	References                           feed.List[struct{ Identifier string }]
	Parameters                           struct{ VTEC feed.List[string] }
}

// vtecEnd finds when an event ends in its code, such as
// /O.NEW.KMFL.HU.W.1009.240925T0900Z-000000T0000Z/. Zeros mean "until further notice".
var vtecEnd = regexp.MustCompile(`\.(\w{3})\.\w{4}\.\w\w\.\w\.\d{4}\.\d{6}T\d{4}Z-(\d{6}T\d{4}Z)`)

// end returns when the weather ends, or zero for "until further notice". Expires
// ends only the message, often long before, so it stands where nothing else tells.
func (a alert) end() time.Time {
	if !a.Ends.IsZero() {
		return a.Ends
	}
	end := a.Expires
	for _, code := range vtecEnd.FindAllStringSubmatch(strings.Join(a.Parameters.VTEC, " "), -1) {
		action, stamp := code[1], code[2]
		if action == "CAN" || action == "EXP" || action == "UPG" { // that event is over
			continue
		}
		if stamp == "000000T0000Z" {
			return time.Time{}
		}
		if stated, err := time.Parse("060102T1504Z", stamp); err == nil && stated.After(end) {
			end = stated
		}
	}
	return end
}

// replaces returns the ids of the messages that this one updates or cancels.
func (a alert) replaces() []string {
	if a.isDrill() || a.MessageType != "Update" && a.MessageType != "Cancel" {
		return nil
	}
	var ids []string
	for _, earlier := range a.References {
		if earlier.Identifier != a.ID {
			ids = append(ids, earlier.Identifier)
		}
	}
	return ids
}

func (a alert) isDrill() bool {
	return slices.Contains([]string{"Exercise", "System", "Test", "Draft"}, a.Status)
}

// inForce leaves out only what is known to be no warning.
func (a alert) inForce() bool {
	return !a.isDrill() && a.MessageType != "Cancel" && a.MessageType != "Ack" && a.MessageType != "Error"
}

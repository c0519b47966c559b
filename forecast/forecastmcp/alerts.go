package forecastmcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

type alertsArgs struct {
	siteArgs
	Severity string `json:"severity,omitempty"`
	Limit    int    `json:"limit,omitempty"`
	Offset   int    `json:"offset,omitempty"`
}

type alertsReply struct {
	Summary string      `json:"summary"`
	Items   []alertItem `json:"items"`
	Stale   bool        `json:"stale,omitempty"`
	position
	about
}

type alertItem struct {
	Event       string `json:"event"`
	Severity    string `json:"severity"`
	Onset       string `json:"onset,omitempty"`
	Expires     string `json:"expires,omitempty" jsonschema:"When the weather ends or, if that is not stated, the message."`
	Area        string `json:"area"`
	Headline    string `json:"headline,omitempty"`
	Description string `json:"description"`
	Instruction string `json:"instruction,omitempty"`
	Sender      string `json:"sender,omitempty"`
	SenderURL   string `json:"sender_url,omitempty"`
}

func (t tools) alerts() mcptool.Tool[alertsArgs, alertsReply] {
	severity := api.Field{Doc: "The least severity to list."}
	for s := lookup.SeverityMinor; s <= lookup.SeverityExtreme; s++ {
		severity.Enum = append(severity.Enum, s.String())
	}
	return mcptool.Tool[alertsArgs, alertsReply]{
		Name:  "weather_get_alerts",
		Title: "Weather alerts",
		Description: "Official weather alerts in force or announced, most severe first. " +
			"Covers the US, and further countries with source google. " +
			"An error, such as no coverage, never means all clear.",
		Fields: t.siteFields().With(api.Fields{"severity": severity, "limit": api.Count("", 1, 50, 10), "offset": offsetField()}),
		Run:    atSite(t.runAlerts),
	}
}

func (t tools) runAlerts(ctx context.Context, in alertsArgs, q lookup.Query) (none mcptool.Reply[alertsReply], _ error) {
	active, err := t.svc.Alerts(ctx, q)
	if err != nil {
		return none, err
	}
	// An alert that states no severity may be of any, so it is always listed.
	least := lookup.ParseSeverity(in.Severity)
	listed := slices.DeleteFunc(slices.Clone(active.Alerts), func(a lookup.Alert) bool {
		return a.Severity != lookup.SeverityUnknown && a.Severity < least
	})
	summary := fmt.Sprintf("Active alerts: %d.", len(active.Alerts))
	if len(active.Alerts) == 0 {
		summary = "There are no active alerts."
	} else if hidden := len(active.Alerts) - len(listed); hidden > 0 {
		summary += fmt.Sprintf(" Left out as less than %s: %d.", least, hidden)
	}

	head, zone := newAbout(q, active.Origin, ""), active.Location()
	summary += " This is as of " + head.readableAsOf + "."
	if active.Age > 0 {
		summary += " The list may be out of date."
		head.note("The source last updated this list %.0f hours ago, on %s. It may be a stale copy that lacks newer alerts.",
			active.Age.Hours(), readable(active.Updated, zone))
	}
	return list(listed, page{offset: in.Offset, limit: in.Limit, argument: "offset"},
		func(alerts []lookup.Alert, at position) (alertsReply, string) {
			items := convert(alerts, func(a lookup.Alert) alertItem {
				return alertItem{
					Event: a.Event, Severity: a.Severity.String(), Onset: local(a.Onset, zone), Expires: local(a.Ends, zone), Area: a.Area,
					Headline: a.Headline, Description: a.Description, Instruction: a.Instruction, Sender: a.Sender, SenderURL: a.SenderURL,
				}
			})
			sections := convert(alerts, func(a lookup.Alert) string { return describeAlert(a, zone) })
			return alertsReply{summary, items, active.Age > 0, at, head},
				head.markdown("Alerts", summary+strings.Join(sections, "")+at.String())
		}), nil
}

func describeAlert(a lookup.Alert, zone *time.Location) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n\n## %s\n\n- Severity: %s\n- From: %s\n- Until: %s",
		mcptool.Escape(cmp.Or(a.Event, a.Headline, "Alert")), a.Severity, readable(a.Onset, zone), readable(a.Ends, zone))
	for _, part := range [...]struct{ label, text string }{
		{"Area", a.Area}, {"Description", a.Description}, {"What to do", a.Instruction}, {"Issued by", a.Sender + " " + a.SenderURL},
	} {
		// Four parts at this length leave room for the position line and the credit.
		if text := mcptool.Escape(part.text); text != "" {
			fmt.Fprintf(&b, "\n- %s: %s", part.label, textutil.Clip(text, mcptool.MaxText/5))
		}
	}
	return b.String()
}

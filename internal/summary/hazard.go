package summary

import (
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/webhook"
)

func (s sentences) hazard() string {
	e := s.event
	switch e.Type {
	case webhook.Expired:
		text := "the cover " + s.site() + " has ended, and no further warning will be sent. Register again to go on being warned."
		if e.Gap != nil {
			text += " No forecast could be checked " + s.span(e.Gap.From, e.Gap.Until) + "."
		}
		return text
	case webhook.Revoked:
		return "the warning for " + s.window() + " is withdrawn, as the spell has become unlikely." + s.nearest("The forecast now has ")
	case webhook.Worsened:
		return "now worse, sooner or longer than you were told: " + s.spell()
	}
	return "warning of " + s.spell()
}

// spell tells of a hazard's spell, with its worst value first.
func (s sentences) spell() string {
	e := s.event
	var notes []string
	switch {
	case s.Reading != nil:
		notes = append(notes, "your station has measured "+s.Reading.Extreme()+" at "+s.moment(s.Reading.At))
	case e.Confidence != nil:
		notes = append(notes, "the chance that it comes is "+Percent(*e.Confidence))
	}
	if e.Worst == nil {
		return "a possible spell " + s.window() + "." + s.withNotes(notes) + s.nearest("The forecast itself stops short, with ")
	}
	text := e.Worst.Text
	if !e.Worst.At.Before(e.Window.Start) && !strings.HasPrefix(text, "total ") {
		text += " at " + s.moment(e.Worst.At)
	}
	return text + ", in a spell " + s.window() + "." + s.withNotes(notes)
}

// nearest returns a sentence on how near the forecast comes to a hazard, or nothing.
func (s sentences) nearest(opening string) string {
	_, cause, found := strings.Cut(s.failure(""), "on ")
	if !found {
		return ""
	}
	return " " + opening + strings.Replace(cause, ":", "", 1)
}

func (s sentences) noForecast() string {
	gap := s.event.Gap
	cause := " (" + textutil.Line(gap.Cause, maxDetail) + ")."
	if s.Resumed {
		return "no forecast was checked " + s.span(gap.From, gap.Until) + " " + s.site() + cause +
			" Bad weather in those hours could have gone untold. Checks have now resumed."
	}
	return "there has been no forecast " + s.site() + " since " + s.moment(gap.From) + cause +
		" Until there is one, silence does not mean that no bad weather is coming."
}

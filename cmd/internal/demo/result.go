package demo

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// Result is what happened in a scenario. Hours count from its start.
type Result struct {
	Name  string `json:"name"`
	Story string `json:"story"`

	Checks        int `json:"checks"`
	UpstreamCalls int `json:"upstream_calls"`
	Deferred      int `json:"deferred"`             // checks that the budget put off
	ToNextDay     int `json:"deferred_to_next_day"` // those of them put off until the next UTC day
	CallsPerDay   int `json:"calls_per_day"`        // the budget
	BusiestDay    int `json:"most_calls_in_a_day"`

	Wakes    []Outcome `json:"wakes"`
	Replays  []Replay  `json:"replays,omitempty"`
	Timeline []Line    `json:"timeline"`
}

// Outcome is how one wake went.
type Outcome struct {
	Label      string      `json:"label"`
	Status     wake.Status `json:"status"`
	Checks     int         `json:"checks"`
	WokeHour   int         `json:"woke_hour"`
	WindowHour int         `json:"window_hour"`
	Held       bool        `json:"window_held"` // in the weather as it turned out
	Deliveries []Delivery  `json:"deliveries"`
	Resumes    int         `json:"resumes"`
}

// Delivery is one request from the worker to the receiver.
type Delivery struct {
	WebhookID string `json:"webhook_id"`
	Reply     string `json:"reply"` // such as "200 accepted"
}

// Replay is a request that the receiver must not act on.
type Replay struct {
	What  string `json:"what"`
	Reply string `json:"reply"`
}

// Line is one step of a timeline.
type Line struct {
	Hour int       `json:"hour"`
	At   time.Time `json:"at"`
	Who  string    `json:"who"`
	Text string    `json:"text"`
}

// Print tells the results for a terminal 80 columns wide.
func Print(w io.Writer, results []Result) {
	render.Field(w, "", "WeatherWake watches the forecast for you. Park a condition on the weather, and leave: "+
		"it tells your phone or your program when that weather is coming.")
	fmt.Fprintln(w)
	render.Field(w, "", "The clock and the forecasts here are made up. The rest is the real code.")
	for _, r := range results {
		fmt.Fprintf(w, "\n%s\n%s\n", r.Name, strings.Repeat("=", len(r.Name)))
		render.Field(w, "", r.Story)
		fmt.Fprint(w, "\nhour  UTC\n")
		r.printTimeline(w)
		fmt.Fprintln(w)
		r.printFigures(w)
	}
	fmt.Fprintln(w)
	render.Field(w, "", webhook.Notice)
}

func (r Result) printTimeline(w io.Writer) {
	var last Line
	for _, line := range r.Timeline {
		when, who := fmt.Sprintf("%4d  %s", line.Hour, line.At.Format("15:04")), line.Who
		if line.At.Equal(last.At) {
			when = ""
			if who == last.Who {
				who = ""
			}
		}
		render.Field(w, fmt.Sprintf("%-13s%-10s", when, who), line.Text)
		last = line
	}
}

func (r Result) printFigures(w io.Writer) {
	for _, o := range r.Wakes {
		if o.Status != wake.Met {
			continue
		}
		verdict := "held"
		if !o.Held {
			verdict = "never came"
		}
		render.Field(w, "  * ", fmt.Sprintf("%s woke at hour %d, after %s. Its window at hour %d %s.",
			o.Label, o.WokeHour, textutil.Count(o.Checks, "check"), o.WindowHour, verdict))
	}
	render.Field(w, "  * ", fmt.Sprintf("%s took %s.", textutil.Count(r.Checks, "check"), textutil.Count(r.UpstreamCalls, "upstream call")))
	if r.Deferred > 0 {
		render.Field(w, "  * ", fmt.Sprintf("%s waited for the next UTC day. The busiest day spent %d of %s.",
			textutil.Count(r.ToNextDay, "check"), r.BusiestDay, textutil.Count(r.CallsPerDay, "call")))
	}
}

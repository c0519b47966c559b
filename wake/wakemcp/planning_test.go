package wakemcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// spring is the weather in New York's zone from Wednesday 3 March 2027, 00:00.
//
//   - Gusts drop for five hours a day: from 08:00 at latitude 41, an hour sooner
//     for each degree further south. They drop furthest on Saturday, Friday and Monday.
//   - It freezes at 04:00 on every tenth night from Saturday 6 March.
//   - It rains 2 mm an hour from 18:00 to 21:00, every day.
//   - A severe warning is issued on Wednesday at 09:30, for two hours.
type spring struct{}

var wednesday = time.Date(2027, time.March, 3, 5, 0, 0, 0, time.UTC)

func (spring) Info() forecast.Info {
	return forecast.Info{
		Name: "spring", Attribution: "Weather data by Open-Meteo.com (CC BY 4.0)", Horizon: 240 * time.Hour, Zones: true,
		Metrics: rule.MetricsOf(rule.WindGust, rule.Precip, rule.Temperature, rule.DewPoint, rule.Condition),
	}
}

func (spring) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	f := &forecast.Forecast{Zone: "America/New_York", IssuedAt: up.Now()}
	for at := req.From.Truncate(time.Hour); at.Before(up.Now().Add(240 * time.Hour)); at = at.Add(time.Hour) {
		since := at.Sub(wednesday).Hours()
		day, hour := int(math.Floor(since/24)), math.Mod(since+240, 24)
		h := rule.Hour{Start: at}
		h.Set(rule.WindGust, 33.3+hour/7)
		if lull := hour - (req.Site.Lat - 33); lull >= 0 && lull < 5 {
			h.Set(rule.WindGust, 27-map[int]float64{3: 20, 2: 15, 5: 12}[day])
		}
		h.Set(rule.Temperature, min(9, -2+math.Abs(math.Mod(since+284, 240)-120)*0.7))
		h.Set(rule.DewPoint, -4-hour/5)
		h.Set(rule.Precip, map[bool]float64{true: 2}[hour >= 18 && hour < 21])
		h.SetCategory(rule.Condition, map[bool]string{true: "RAIN", false: "PARTLY_CLOUDY"}[hour >= 18 && hour < 21])
		f.Hours = append(f.Hours, h)
	}
	return f, up.Spend(ctx)
}

func (spring) Alerts(ctx context.Context, up *forecast.Upstream, _ forecast.Site) (*lookup.Alerts, error) {
	list := &lookup.Alerts{}
	if issued := wednesday.Add(9*time.Hour + 30*time.Minute); !up.Now().Before(issued) {
		list.Alerts = []lookup.Alert{{Severity: lookup.SeveritySevere, Onset: issued, Ends: issued.Add(2 * time.Hour)}}
	}
	return list, up.Spend(ctx)
}

func inSpring(t *testing.T) (*waketest.World, *tooltest.Client) {
	w := waketest.New(t, waketest.Config{Start: wednesday, Forecast: forecast.Config{Sources: []forecast.Source{spring{}}}})
	return w, tooltest.Connect(t, func(s *server.MCPServer) { wakemcp.Add(s, w.Engine) })
}

const (
	yard       = `{"latitude":41,"longitude":-74}`
	threeSites = `"locations":[{"latitude":41,"longitude":-74,"label":"Yard"},{"latitude":39,"longitude":-75,"label":"Port"},{"latitude":40,"longitude":-75,"label":"Mill"}]`
)

func starts(events []webhook.Event) (all []string) {
	for _, e := range events {
		text := strings.TrimPrefix(string(e.Type), "wake.")
		if e.Window != nil {
			text += e.Window.Start.Format(" 2 Jan 15:04Z")
		}
		all = append(all, text)
	}
	return all
}

func expectEvents(t *testing.T, w *waketest.World, want string) {
	t.Helper()
	if got := strings.Join(starts(w.Events()), ", "); got != want {
		t.Errorf("events: %s\nwant:   %s", got, want)
	}
}

func TestOrdinaryRequestsTakeOneCall(t *testing.T) {
	t.Run("the three best four-hour slots this week", func(t *testing.T) {
		_, c := inSpring(t)
		c.OK(t, "find_windows", `{"locations":[`+yard+`],"rules":["wind_gust_kmh < 30"],"for_hours":4,"within_hours":168,"order":"likeliest","limit":3}`).
			Has(t, want{"items.0.clear_until": `"2027-03-06T18:00:00Z"`, "items.1.clear_until": `"2027-03-05T18:00:00Z"`, "items.2.clear_until": `"2027-03-08T18:00:00Z"`, "items.3": "", "sites.0.windows": "7"})
	})
	t.Run("which of three sites gets a lift first", func(t *testing.T) {
		_, c := inSpring(t)
		r := c.OK(t, "find_windows", `{`+threeSites+`,"rules":["wind_gust_mph < 18","precip_mm == 0"],"for_hours":3,"within_hours":168}`)
		r.Has(t, want{"items.0.label": `"Port"`, "items.0.start_local": `"Wed 3 Mar 06:00 EST"`, "items.1.label": `"Mill"`, "items.4.label": `"Mill"`})
		if t.Logf("%d bytes", len(r.Text)); len(r.Text) >= 3000 {
			t.Errorf("3 sites and 5 windows take %d bytes", len(r.Text))
		}
	})
	t.Run("will it freeze this week", func(t *testing.T) {
		_, c := inSpring(t)
		r := c.OK(t, "find_windows", `{"locations":[`+yard+`],"rules":["temperature_c <= 0"],"within_hours":168}`)
		r.Has(t, want{"items.0.start_local": `"Sat 6 Mar 02:00 EST"`})
		if chance := tooltest.Decode[float64](t, tooltest.Result{JSON: []byte(r.At("sites.0.chance_of_any"))}); chance < 0.6 {
			t.Errorf("a night at -2 °C has a chance of %v", chance)
		}
	})
	t.Run("warn me of each frost until April", func(t *testing.T) {
		w, c := inSpring(t)
		c.OK(t, "register_wake", `{"location":`+yard+`,"rules":["temperature_c <= 0"],"repeat":true,"lead_hours":18,"expires_at":"2027-04-01T00:00:00-04:00"}`)
		w.Advance(30 * 24 * time.Hour)
		expectEvents(t, w, "met 6 Mar 07:00Z, met 16 Mar 07:00Z, met 26 Mar 07:00Z, expired")
	})
	t.Run("working days from 7 to 17, but not these holidays", func(t *testing.T) {
		_, c := inSpring(t)
		c.OK(t, "find_windows", `{"locations":[`+yard+`],"for_hours":10,"within_hours":168,
			"rules":["precip_mm == 0","weekday in MON..FRI","local_time in 7..17","date not_in 2027-03-03..2027-03-04,2027-03-08"]}`).
			Has(t, want{"items.0.start_local": `"Fri 5 Mar 07:00 EST"`, "items.1.start_local": `"Tue 9 Mar 07:00 EST"`, "items.2": ""})
	})
	t.Run("once 25 mm has fallen since Monday", func(t *testing.T) {
		w, c := inSpring(t)
		c.OK(t, "register_wake", `{"location":`+yard+`,"rules":["sum precip_mm >= 25 during 2027-03-01..start"],"lead_hours":1,"within_hours":168}`)
		w.Advance(4 * 24 * time.Hour)
		expectEvents(t, w, "met 6 Mar 00:00Z") // Friday 19:00, after four evenings of 6 mm and one more hour
	})
	t.Run("move that wake's deadline to Friday", func(t *testing.T) {
		w, c := inSpring(t)
		r := c.OK(t, "register_wake", `{"location":`+yard+`,"rules":["wind_gust_kmh < 20"],"within_hours":24}`)
		c.OK(t, "update_wake", `{"wake_id":`+r.At("wake_id")+`,"expires_at":"2027-03-05T18:00:00-05:00"}`).
			Has(t, want{"condition.expires_at": `"2027-03-05T23:00:00Z"`})
		w.Advance(3 * 24 * time.Hour)
		expectEvents(t, w, "met 5 Mar 13:00Z")
	})
	t.Run("stop me if a severe warning is issued", func(t *testing.T) {
		w, c := inSpring(t)
		r := c.OK(t, "register_wake", `{"location":`+yard+`,"rules":["wind_gust_kmh < 30","warning not_in SEVERE,EXTREME"],"for_hours":4,"guard":true}`)
		w.Advance(11 * time.Hour)
		expectEvents(t, w, "met 3 Mar 13:00Z, interrupted 3 Mar 13:00Z")
		c.OK(t, "wake_status", id(r)).Says(t, `{"answer":"The wake was interrupted Wed 3 Mar 09:`)
	})
}

func TestAPreviewsTextIsShortAndLeadsWithTheAnswer(t *testing.T) {
	_, c := inSpring(t)
	for rules, wants := range map[string][]string{
		`"wind_gust_mph < 18"`: {`{"answer":"A window of 3 h opens Wed 3 Mar 08:00 EST`, `|wind_gust_mph|rules that fail"`, `"08|17|"`},
		`"wind_gust_mph < 10","sum precip_in < 0.1","dew_spread_f > 5","condition not_in RAIN","local_time in 7..17"`: {
			`{"answer":"The forecast shows no window of 3 h by Fri 5 Mar 00:00 EST.`, "fails only on gusts", "total precipitation in (rule 2)", "dew spread °F",
		},
	} {
		r := c.OK(t, "preview_wake", `{"location":`+yard+`,"for_hours":3,"rules":[`+rules+`]}`)
		r.Says(t, wants...)
		r.Has(t, want{"hours": "", "window.hours": ""})
		if t.Logf("%d bytes", len(r.Text)); len(r.Text) >= 2000 || !json.Valid([]byte(r.Text)) || strings.Contains(r.Text, "temperature_c") {
			t.Errorf("the text has %d bytes: %s", len(r.Text), r.Text)
		}
	}
}

func TestEveryRecipesTwoDayPreviewIsShort(t *testing.T) {
	w := newWorld(t, memory.New())
	for _, recipe := range recipes.All() {
		r := w.OK(t, "preview_wake", fmt.Sprintf(`{%s,"rules":%s,"for_hours":%d}`, site, must(json.Marshal(recipe.Rules)), min(recipe.ForHours, 12)))
		if t.Logf("%s: %d bytes", recipe.Name, len(r.Text)); len(r.Text) >= 2000 {
			t.Errorf("%s has %d bytes: %s", recipe.Name, len(r.Text), r.Text)
		}
	}
}

func TestFieldsAndUnitsTrimAPreviewsHours(t *testing.T) {
	_, c := inSpring(t)
	const ask = `{"location":` + yard + `,"rules":["wind_gust_kmh < 30"],`
	for arguments, wants := range map[string]want{
		`"fields":["Wind_Gust_KT","condition"]`:         {"window.hours.0": `{"condition":"PARTLY_CLOUDY","start":"2027-03-03T13:00:00Z","wind_gust_kt":14.5788}`},
		`"fields":["temperature_c"],"units":"imperial"`: {"hours.0": `{"start":"2027-03-03T05:00:00Z","temperature_f":48.2}`},
		`"fields":["all"],"units":"imperial"`:           {"hours.0.precip_in": "0", "hours.0.precip_mm": "", "hours.0.condition": `"PARTLY_CLOUDY"`},
		`"fields":["none"]`:                             {"hours": "", "window.hours": ""},
	} {
		c.OK(t, "preview_wake", ask+arguments+"}").Has(t, wants)
	}
	c.Fail(t, "preview_wake", ask+`"fields":["gusts"]}`, "fields", "list_wake_metrics")
}

func TestAStatusLeadsWithTheAnswer(t *testing.T) {
	w, c := inSpring(t)
	r := c.OK(t, "register_wake", `{"location":`+yard+`,"rules":["temperature_c <= 0"],"within_hours":168}`)
	w.Advance(time.Hour)
	c.OK(t, "wake_status", id(r)).Says(t, `{"answer":"The wake is pending. A window of 1 h opens Sat 6 Mar 02:00 EST`, "Chance that some window comes", `"wake_id":`)
}

func TestFindWindowsNamesWhatIsWrong(t *testing.T) {
	_, c := inSpring(t)
	for locations, says := range map[string]string{
		`"locations":[]`: "from 1 to 50",
		`"locations":[` + strings.Repeat(yard+",", 50) + yard + `]`: "has 51 items",
		`"locations":[` + yard + `,{"latitude":95,"longitude":0}]`:  "locations[1]",
		`"location":` + yard: "the nearest is locations",
	} {
		c.Fail(t, "find_windows", `{"rules":["precip_mm <= 0"],`+locations+`}`, says)
	}
}

func TestASourceWithAlertsListsWarning(t *testing.T) {
	_, c := inSpring(t)
	c.OK(t, "list_wake_metrics", `{"topic":"sources"}`).Says(t, `"warning"`)
}

func TestAWarningIsAnsweredAsOne(t *testing.T) {
	w, c := inSpring(t)
	const frost = `{"location":` + yard + `,"hazard":true,"rules":["temperature_c <= 0"],"within_hours":168}`
	c.OK(t, "preview_wake", frost).Says(t, `{"answer":"Such weather is expected from Sat 6 Mar 02:00 EST`, "At its worst: temperature -2 °C")
	r := c.OK(t, "register_wake", frost)
	w.Advance(60 * time.Hour)
	c.OK(t, "wake_status", id(r)).Says(t, "Such weather is expected from Sat 6 Mar", "Chance that it comes")
}

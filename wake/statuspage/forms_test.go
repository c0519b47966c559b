package statuspage_test

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/statuspage"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// towns is a source that knows one Oslo and two Salems.
type towns struct{ *synthetic.Source }

func (towns) Places(_ context.Context, _ *forecast.Upstream, query, _ string) (*lookup.Places, error) {
	town := func(name, region string, lat, lng float64, zone string) lookup.Place {
		return lookup.Place{Name: name, Region: region, Place: forecast.Place{Site: forecast.Site{Lat: lat, Lng: lng}, Zone: zone}}
	}
	return &lookup.Places{Places: map[string][]lookup.Place{
		"oslo":  {town("Oslo", "Oslo", 59.91, 10.75, "Europe/Oslo")},
		"salem": {town("Salem", "Oregon", 44.94, -123.04, "America/Los_Angeles"), town("Salem", "Massachusetts", 42.52, -70.9, "America/New_York")},
	}[strings.ToLower(query)]}, nil
}

const salemMA = "42.52,-70.9,America/New_York"

func withForms(t *testing.T, s setup) *world {
	weather := storm(0, 30)
	for i := range weather.Hours {
		weather.Hours[i].Set(rule.DewPoint, -12)
	}
	s.forms, s.source = true, towns{synthetic.New(weather)}
	return newWorld(t, s)
}

// tab is a form as a browser holds it.
type tab struct {
	shown
	w      *world
	action string
	values url.Values
	file   []byte
}

var (
	control   = regexp.MustCompile(`(?s)<input ([^>]*)>|<textarea ([^>]*)>(.*?)</textarea>|<select ([^>]*)>(.*?)</select>`)
	attribute = regexp.MustCompile(`([\w-]+)(?:="([^"]*)")?`)
	selected  = regexp.MustCompile(`value="([^"]*)" selected`)
)

func (w *world) open(link string) *tab { return w.tabOf(w.view(link)) }

func (w *world) tabOf(s shown) *tab {
	b := &tab{shown: s, w: w, values: url.Values{}}
	if actions := s.find(`method="post" action="([^"]*)"`); len(actions) > 0 {
		b.action = actions[0]
	}
	for _, m := range control.FindAllStringSubmatch(s.Body.String(), -1) {
		has := url.Values{}
		for _, a := range attribute.FindAllStringSubmatch(m[1]+m[2]+m[4], -1) {
			has.Set(a[1], a[2])
		}
		value := has.Get("value") + m[3]
		if option := selected.FindStringSubmatch(m[5]); option != nil {
			value = option[1]
		}
		if kind := has.Get("type"); kind != "file" && (kind != "checkbox" && kind != "radio" || has.Has("checked")) {
			b.values.Add(has.Get("name"), html.UnescapeString(value))
		}
	}
	return b
}

// set types a value in each field. "-" clears a checkbox.
func (b *tab) set(namesAndValues ...string) *tab {
	for pair := range slices.Chunk(namesAndValues, 2) {
		if b.values.Set(pair[0], pair[1]); pair[1] == "-" {
			b.values.Del(pair[0])
		}
	}
	return b
}

// limit returns the name of the field that holds a figure.
func (b *tab) limit(figure string) string {
	b.tb.Helper()
	names := b.find(`name="(limit[\d.]+)" value="` + figure + `"`)
	if len(names) != 1 {
		b.tb.Fatalf("%d limits are %s:\n%s", len(names), figure, b.text())
	}
	return names[0]
}

// press posts the form with a button, and follows a redirect.
func (b *tab) press(button string, headers ...string) *tab {
	b.values.Set("do", button)
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name, values := range b.values {
		for _, value := range values {
			b.w.ok(parts.WriteField(name, value))
		}
	}
	if b.file != nil {
		file, err := parts.CreateFormFile("sheet", "sites.csv")
		b.w.ok(err)
		_, err = file.Write(b.file)
		b.w.ok(err)
	}
	b.w.ok(parts.Close())
	r := httptest.NewRequest(http.MethodPost, "/"+b.action, &body)
	r.Header.Set("Content-Type", parts.FormDataContentType())
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	reply := httptest.NewRecorder()
	if b.w.page.ServeHTTP(reply, r); reply.Code == http.StatusSeeOther {
		return b.w.open(reply.Header().Get("Location"))
	}
	return b.w.tabOf(shown{b.tb, reply})
}

// wakes returns all of them, oldest first.
func (w *world) wakes() []wake.Wake {
	page, err := w.engine.List(w.tb.Context(), wake.Query{})
	w.ok(err)
	slices.Reverse(page.Items)
	return page.Items
}

const frost = "?view=new&recipe=frost-warning"

func TestAWakeFromARecipeAndASearchedPlace(t *testing.T) {
	w := withForms(t, setup{})
	gallery := w.view(w.view("").linkTo("New wake"))
	form := w.open(w.view(gallery.linkTo("°F, mph, in")).linkTo("<b>Frost warning"))
	form.says("temperature at most °F or wet bulb at most °F")

	form = form.set("place", " salem", form.limit("36"), "35,5").press("save")
	form.says("choose which of these it is", "Oregon", "Massachusetts")
	form = form.set("location_id", salemMA).press("preview")
	form.says("If you saved it now", "temperature °F")
	same(t, "wakes before saving", len(w.wakes()), 0)

	for range 2 { // a double click
		form.press("save").says("Saved.", "Frost warning, Salem")
	}
	all := w.wakes()
	same(t, "the wakes", len(all), 1)
	c := all[0].Condition
	same(t, "the terms", fmt.Sprint(c.Rules, c.Location, c.Timezone, c.Repeat),
		"[temperature_f <= 35.5 or wet_bulb_f <= 32] {42.52 -70.9}America/New_Yorktrue")

	again := form.set("label", "Orchard").press("save")
	again.says("already made a wake")
	again.press("save").says("Saved.", "Orchard")
}

// The form, left alone, must ask for just what the recipe does.
func TestEveryRecipeSurvivesTheForm(t *testing.T) {
	w := waketest.New(t, waketest.Config{Forecast: forecast.Config{Sources: []forecast.Source{synthetic.New()}, Auto: []string{"synthetic"}}})
	page, err := statuspage.New(statuspage.Config{Engine: w.Engine, Clock: w.Clock, Forms: &statuspage.Forms{}})
	ui := &world{tb: t, engine: w.Engine, page: page}
	ui.ok(err)
	for i, recipe := range recipes.All() {
		form := ui.open("?view=new&recipe=" + recipe.Slug())
		if grammar := regexp.MustCompile(`\w_\w|[<>]|\.\.`).FindString(strings.Join(form.find(`role="group" aria-label="([^"]*)"`), " ")); grammar != "" {
			t.Errorf("%s shows the grammar: %s", recipe.Name, form.text())
		}
		form.set("place", "52.5, 13.4", "timezone", "Europe/Berlin").press("save").says("Saved.")
		spec, err := wake.Request{Recipe: recipe.Name, Location: forecast.Location{ID: "52.5,13.4,Europe/Berlin"}}.Spec()
		ui.ok(err)
		same(t, recipe.Name, ui.wakes()[2*i].Condition, w.MustRegister(spec).Condition)
	}
}

func TestCoordinatesAsPeopleTypeThem(t *testing.T) {
	w := withForms(t, setup{})
	for i, typed := range []string{"52.5, -13.25", "52.5,-13.25", " (52.5 −13.25) ", "52,5; -13,25", "52,5 -13,25"} {
		w.open(frost).set("place", typed).press("save").says("Saved.")
		same(t, typed, w.wakes()[i].Condition.Location, webhook.Location{Latitude: 52.5, Longitude: -13.25})
	}
}

func TestErrorsStandBesideTheirFieldsAllAtOnce(t *testing.T) {
	w := withForms(t, setup{})
	form := w.open(frost)
	cold := form.limit("2")
	typed := []string{
		"place", "Atlantis", cold, "cold", "more_rules", "gusts < 3", "for_hours", "200", "lead_hours", "soon", "label", `"><b>Mine`,
		"notify_between", "daytime", "confirmations", "99",
	}
	form = form.set(typed...).set("notify", "-").press("save")
	form.says("Nothing is saved yet: 8 fields", "no place has this name", "type a number", "gusts",
		"Hours in a row", "168", "hours ahead", "expected a", "Only between", "daytime", "Send to", "choose at least one", "confirmations", "12")
	for pair := range slices.Chunk(typed, 2) {
		same(t, pair[0], form.values.Get(pair[0]), pair[1])
	}
	same(t, "the status", form.Code, http.StatusUnprocessableEntity)
	same(t, "the opened options", len(form.find(`(class="card more" open)`)), 1)
	same(t, "the wakes", len(w.wakes()), 0)
}

func TestChangingAWake(t *testing.T) {
	w := withForms(t, setup{})
	spec := lift("Panels", "wind_gust_mph < 18", "sum precip_mm < 1 during start-6h..end+24h", "weekday not_in SUN")
	spec.Key, spec.Resume, spec.Tags, spec.Confidence, spec.Watch = "k", []byte(`{"n":9007199254740993}`), []string{"a b", "c"}, 0.855, true
	w.clock.Advance(90 * time.Second)
	link := w.view(w.register(spec)).linkTo("Change")
	w.tickAt(1)
	first, second := w.open(link), w.open(link)
	first.says("gusts below mph", "total precipitation below mm from 6 h before the start to 24 h after the end", "Time in America/New_York")

	first.press("save").says("Saved.")
	same(t, "the revision, after no change", w.wakes()[0].Revision, 1)

	first.set(first.limit("18"), "22", "limit2", "-", "watch", "-", "expires_at", "2027-03-04T18:00")
	for range 2 {
		first.press("save").says("Saved.")
	}
	refused := second.set("label", "Other").press("save")
	refused.says("changed elsewhere")
	same(t, "the second tab", fmt.Sprint(refused.Code, refused.values["label"]), "409 [Other]")
	refused.press("save").says("changed elsewhere")

	got := w.wakes()[0]
	c := got.Condition
	same(t, "the wake", fmt.Sprintln(got.Revision, got.Label, got.Key, got.Tags, string(got.Resume), c.Rules, c.Watch, c.Confidence, c.ExpiresAt.Equal(hour(90))),
		`2 Panels k [a b c] {"n":9007199254740993} [wind_gust_mph < 22 sum precip_mm < 1 during start-6h..end+24h] false 0.855 true`+"\n")

	w.open(link).set("place", "Oslo").press("save").says("Saved.", "59.91, 10.75")
	same(t, "the zone", w.wakes()[0].Timezone, "Europe/Oslo")
	w.open("?wake=" + got.ID).press("cancel").says("The wake is cancelled.")
	first.press("save").says("already cancelled")
}

func TestSendingAgainAndDiscarding(t *testing.T) {
	w := withForms(t, setup{})
	spec := lift("Panels")
	spec.LeadHours, w.refusal = 40, http.StatusForbidden
	again, dropped := w.register(spec), w.register(spec)
	w.tickAt(0)
	w.view(again).says("was not delivered", "Send again Discard").lacks("weatherwake redeliver")
	w.refusal = 0
	w.open(again).press("redeliver").says("being sent again")
	w.open(dropped).press("discard").says("discarded").lacks("was not delivered")
	w.tickAt(1)
	same(t, "messages", w.sent.Load(), 1)
	w.view("").says("All sent")
}

func TestTheMessagesView(t *testing.T) {
	w := withForms(t, setup{unsent: true})
	help := w.view(w.view("").linkTo("Get messages on your phone")).says("Install the app. topic")
	same(t, "the calendar", help.linkTo("this address"), "feed.ics")

	w = withForms(t, setup{targets: []string{"phone"}})
	w.view("").lacks("Get messages")
	w.open("?view=messages").set("target", "phone").press("").says("A test was sent to phone")
	same(t, "messages", w.sent.Load(), 1)
	w.refusal = http.StatusForbidden
	w.open("?view=messages").set("target", "phone").press("").says("did not reach phone", "403")
}

func TestLoadingASheet(t *testing.T) {
	w := withForms(t, setup{})
	form := w.open(w.view(w.view("").linkTo("Load a sheet")).linkTo("<b>Frost warning"))
	form.press("preview").says("choose a CSV file or a workbook")
	form.file = []byte("name,place,lead_hours\nYard,Oslo,999\n")
	form.press("save").says("Nothing is saved yet", "row 2", "384")

	form.file = []byte("place,recipe\nOslo,roofing\n")
	form.press("save").says("row 2 names a recipe of its own")

	form.file = []byte("\ufeffName;Place;Foreman;Rules\r\nYard;Oslo;Ann;temperature_c <= 5\r\nMill;Salem;Bo;\r\n")
	form = form.set(form.limit("2"), "3").press("preview")
	form.says("Row 3: which Salem?", "Oregon", "Massachusetts", "Foreman", "Yard 59.91,10.75")
	form.press("save").says("choose which")
	same(t, "wakes before the answer", len(w.wakes()), 0)
	for range 2 {
		form.set("row3", salemMA).press("save").says("The sheet is loaded.", "Mill", "Yard")
	}
	all := w.wakes()
	same(t, "the wakes", len(all), 2)
	same(t, "the first", all[0].Condition.Rules, []string{"temperature_c <= 5 or wet_bulb_c <= 0"})
	same(t, "the second", fmt.Sprint(all[1].Condition.Location, all[1].Condition.Rules), "{42.52 -70.9} [temperature_c <= 3 or wet_bulb_c <= 0]")

	form.file = make([]byte, 9<<20)
	form.press("save").says("up to 8 MB")
}

// everyForm returns each form, filled in, with its button, for a world with a failed wake and a live one.
func everyForm(w *world, met, live string) map[string]*tab {
	sheet := w.open("?view=sheet&recipe=frost")
	sheet.file = []byte("latitude,longitude\n1,2\n")
	return map[string]*tab{
		"save a new wake":  w.open(frost).set("place", "Oslo"),
		"save a change":    w.open(live+"&view=change").set("label", "Mine"),
		"preview a change": w.open(live + "&view=change"),
		"save a sheet":     sheet.press("preview"),
		"cancel":           w.open(live),
		"redeliver":        w.open(met),
		"discard":          w.open(met),
		"confirm":          {shown: sheet.shown, w: w, action: "?view=stations", values: url.Values{"station": {"mast"}, "owner": {"acme"}}},
		"test":             w.open("?view=messages").set("target", "phone"),
	}
}

func TestPostsFromElsewhereOrFromTheWrongOwnerChangeNothing(t *testing.T) {
	w := withForms(t, setup{targets: []string{"phone"}})
	soon := lift("Secret")
	soon.LeadHours, w.refusal = 40, http.StatusForbidden
	met, err := w.engine.For("acme").Register(t.Context(), soon)
	w.ok(err)
	live, err := w.engine.For("acme").Register(t.Context(), lift("Secret"))
	w.ok(err)
	w.tickAt(0)
	w.refusal = 0
	forms, before := everyForm(w, "?wake="+met.ID, "?wake="+live.ID), w.wakes()

	for name, form := range forms {
		for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://other.test"}, {"Origin", "null"}} {
			same(t, fmt.Sprint(name, header), form.press(strings.Fields(name)[0], header...).Code, http.StatusForbidden)
		}
	}
	same(t, "the wakes, after posts from elsewhere", w.wakes(), before)

	w.page = w.page.(*statuspage.Handler).ByOwner(func(*http.Request) (string, error) { return "bolt", nil })
	for name, form := range forms {
		reply := form.press(strings.Fields(name)[0])
		if reply.lacks("Secret"); strings.Contains(form.action, "wake=") {
			same(t, name, reply.Code, http.StatusNotFound)
		} else if name == "confirm" {
			reply.says("already another owner's")
		}
	}
	after := w.wakes()
	same(t, "acme's wakes, after bolt's posts", after[:2], before)
	same(t, "the new wakes' owners", fmt.Sprint(len(after), after[2].Owner, after[3].Owner), "4boltbolt")
	same(t, "tests sent to the operator's target", w.sent.Load(), 0)
	w.view("?view=messages").lacks("Install the app")
}

func TestWithoutFormsNothingCanBeChanged(t *testing.T) {
	w := newWorld(t, setup{})
	link := w.register(lift("Panels"))
	for _, view := range []string{"", link, "?view=new", link + "&view=change", "?view=sheet", "?view=messages"} {
		same(t, view, w.view(view).find(`(method="post")`), nil)
		same(t, view, w.request(http.MethodPost, view).Code, http.StatusMethodNotAllowed)
	}
}

package browser_test

import (
	"flag"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/internal/harness/standin"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

var screenshots = flag.String("screenshots", "", "keep a picture of each view in this `folder`")

// springWeather answers as Open-Meteo: frosty nights, mild days, and a wind that
// drops over two days. It knows two places named Salem.
func springWeather(t *testing.T) string {
	zone, err := time.LoadLocation(standin.Zone)
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	hours := make([]rule.Hour, 9*24)
	for i := range hours {
		h := &hours[i]
		h.Start = now.Truncate(time.Hour).Add(time.Duration(i-24) * time.Hour)
		day := (1 - math.Cos(2*math.Pi*float64(h.Start.In(zone).Hour()-2)/24)) / 2
		gust := 14 + 6*day + 34*math.Exp(-float64((i-30)*(i-30))/500)
		for metric, value := range map[rule.Metric]float64{
			rule.Temperature: -2 + 17*day + float64(i)/80, rule.DewPoint: -3 + 5*day, rule.Humidity: 90 - 45*day,
			rule.WindGust: gust, rule.WindSpeed: gust / 2, rule.WindDirection: 250, rule.Precip: max(0, gust-46) / 3,
		} {
			h.Set(metric, math.Round(value*10)/10)
		}
	}
	mux := http.NewServeMux()
	mux.Handle("/v1/forecast", standin.OpenMeteo(now, hours))
	mux.HandleFunc("/v1/search", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"results":[
			{"id":1,"name":"Salem","admin1":"Oregon","country":"United States","latitude":44.94,"longitude":-123.04,"timezone":"America/Los_Angeles"},
			{"id":2,"name":"Salem","admin1":"Massachusetts","country":"United States","latitude":42.52,"longitude":-70.9,"timezone":"America/New_York"}]}`)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func (b browser) fill(selector, text string) {
	b.t.Helper()
	b.read(`{ const e = document.querySelector(` + "`" + selector + "`" + `); e.focus(); e.select(); "" }`)
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (b browser) says(wants ...string) {
	b.t.Helper()
	text := b.read(`document.body.innerText`)
	for _, want := range wants {
		if !strings.Contains(text, want) {
			b.t.Fatalf("%s lacks %q:\n%.3000s", b.read("location.href"), want, text)
		}
	}
}

// inspect checks the view wide and narrow, light and dark, and with large text.
func (b browser) inspect(name string) {
	b.t.Helper()
	for _, look := range []struct {
		width        int64
		scheme, text string
	}{{360, "light", "150%"}, {390, "dark", ""}, {390, "light", ""}, {1120, "dark", ""}, {1120, "light", ""}} {
		b.do(chromedp.EmulateViewport(look.width, 700))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}},
		})
		if err != nil {
			b.t.Fatal(err)
		}
		b.read(`document.documentElement.style.fontSize = "` + look.text + `"`)
		b.expect("overflow", spilling, "")
		b.expect("fields with no name", unnamed, "")
		if *screenshots == "" {
			continue
		}
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		if err == nil {
			err = os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s.png", name, look.width, look.scheme)), picture, 0o600)
		}
		if err != nil {
			b.t.Fatal(err)
		}
	}
}

const unnamed = `[...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
	.filter(e => !e.labels.length && !e.ariaLabel).map(e => e.name).join()`

func TestFromAnEmptyFolderToAMessage(t *testing.T) {
	testenv.Program(t, "chromium") // before the build, which is slow
	program, weather := filepath.Join(programs.Build(t, "weatherwake"), "weatherwake"), springWeather(t)
	b := openBrowser(t)
	messages := make(chan string, 20)
	phone := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part would fail the test too
		messages <- r.URL.RawQuery + r.Header.Get("Title") + string(body)
	}))
	t.Cleanup(phone.Close)
	await := func(want string) {
		t.Helper()
		for {
			select {
			case message := <-messages:
				if strings.Contains(message, want) {
					return
				}
			case <-b.ctx.Done():
				t.Fatalf("no message said %q", want)
			}
		}
	}
	start := func(settings ...string) {
		ui := programs.Serve(t, programs.Command(t, programs.Environ(t, weather, settings...), program, "ui", "--http", "127.0.0.1:0"))
		if line, _ := ui.Stdout.ReadString('\n'); !strings.Contains(line, ui.URL) {
			t.Fatalf("it printed %q", line)
		}
		b.do(chromedp.Navigate(ui.URL))
	}

	start()
	b.inspect("empty")
	b.follow(".warning a")
	b.says("ntfy", "WEATHERWAKE_TARGET_PHONE=ntfy+https://ntfy.sh/weatherwake-")
	b.inspect("phone")

	start("WEATHERWAKE_TARGET_PHONE=ntfy+" + phone.URL + "/topic")
	b.follow(`[href="?view=messages"]`)
	b.follow(`[name=target]`)
	await("test")

	begin := func(recipe string) {
		t.Helper()
		b.follow(".brand")
		b.follow(".primary")
		b.follow(`[href*="units=metric"]`)
		b.inspect("recipes")
		b.follow(`[href*="recipe=` + recipe + `"]`)
		b.fill("#place", "salem")
		if _, err := chromedp.RunResponse(b.ctx, chromedp.SendKeys(chromedp.CSS("#place"), "\r")); err != nil {
			t.Fatal(err)
		}
		b.do(chromedp.Click(chromedp.CSS(`[value$="New_York"]`)))
	}
	begin("frost")
	b.fill(`.limit-row [value="2"]`, "1")
	b.follow(`.submit [value=preview]`)
	b.says("At its worst")
	b.inspect("frost-preview")
	b.follow(`.submit [value=save]`)
	b.says("Saved.", "temperature_c <= 1")
	await("Frost warning, Salem")
	b.do(chromedp.Navigate(b.read(`location.origin + "/" + document.querySelector("a.button").search.replace("view=change&", "")`)))
	b.inspect("frost")

	begin("roofing")
	b.fill(`.limit-row [value="37"]`, "strong")
	b.fill("#for_hours", "0")
	b.follow(`.submit [value=save]`)
	b.says("2 fields need")
	b.expect("the field with the focus", `document.querySelector("[autofocus]").value`, "strong")
	b.inspect("errors")
	b.fill(`.limit-row [value="strong"]`, "35")
	b.fill("#for_hours", "6")
	b.follow(`.submit [value=preview]`)
	b.inspect("roofing-preview")
	b.follow(`.submit [value=save]`)
	b.follow(`[href*="view=change"]`)
	b.fill("#label", "Chapel roof")
	b.do(chromedp.Click(chromedp.CSS(".more summary")))
	b.inspect("change")
	b.follow(`.submit [value=save]`)
	b.says("Saved.", "Chapel roof", "wind_gust_kmh < 35", "6 hours in a row")
	b.follow(".brand")
	b.inspect("list")

	b.follow(`[href="?view=sheet"]`)
	b.follow(`[href*="recipe=gale"]`)
	sheet := filepath.Join(t.TempDir(), "sites.csv")
	if err := os.WriteFile(sheet, []byte("Name,Place,Foreman\nQuay,\"Salem, Massachusetts\",Ann\nMill,Salem,Bo\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#sheet"), []string{sheet}))
	b.follow(`.submit button`)
	b.inspect("sheet")
	b.read(`document.querySelector("#row3").selectedIndex = 1, ""`)
	b.follow(`.submit button`)
	b.says("The sheet is loaded.", "Quay", "Mill")

	b.fill("[name=search]", "chapel")
	b.follow("[role=search] button")
	b.follow(".name a")
	b.do(chromedp.Click(chromedp.CSS(".confirm summary")))
	b.inspect("roofing")
	b.follow(".danger")
	b.says("The wake is cancelled.")
}

package browser_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/wake"
)

const hostile = `</title></bdi><img src=x id=planted><script>document.title="ran"</script>"'&amp;`

type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], // which turn background networking off
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 4*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) follow(selector string) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector))); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) read(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func (b browser) expect(what, expression, want string) {
	b.t.Helper()
	if got := b.read(expression); got != want {
		b.t.Errorf("%s at %s: got %q, want %q", what, b.read("location.href + ' in ' + innerWidth + ' px'"), got, want)
	}
}

const (
	// spilling lists what sticks out of the screen, or out of its card.
	spilling = `[...document.querySelectorAll("body *:not(.defs *)")].filter(e => {
		const box = e.getBoundingClientRect(), frame = (e.parentElement.closest(".card") ?? document.documentElement).getBoundingClientRect()
		return box.width > 0 && (box.left < frame.left - 1 || box.right > frame.right + 1)
	}).map(e => e.outerHTML.slice(0, 80)).concat(document.documentElement.scrollWidth > innerWidth ? "the page scrolls" : []).join()`

	// colliding lists the labels of drawings that run into the one before.
	colliding = `[...document.querySelectorAll(".frame > svg")].flatMap(svg => {
		const labels = [...svg.querySelectorAll("text")].map(e => [e.textContent, e.getBoundingClientRect()]).filter(([, box]) => box.width > 0)
		return labels.filter(([, a], i) => labels.slice(0, i).some(([, b]) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom))
	}).map(([text]) => text).join()`

	// faint lists the text that has less contrast than WCAG's 4.5 against its card.
	faint = `{
		const light = colour => colour.match(/[\d.]+/g).slice(0, 3).map(v => (v /= 255) <= .04045 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4)
			.reduce((sum, v, i) => sum + v * [.2126, .7152, .0722][i], .05)
		const ground = light(getComputedStyle(document.querySelector(".card")).backgroundColor);
		[...document.querySelectorAll(".card :is(p, a, h2, dt, span, text)")].filter(e => {
			const style = getComputedStyle(e), ink = light(e.tagName == "text" ? style.fill : style.color)
			return Math.max(ink, ground) / Math.min(ink, ground) < 4.5
		}).map(e => e.textContent).join()
	}`
)

// awkwardWakes registers what is hardest to lay out, and returns the links.
func awkwardWakes(w *world) (marked string, all []string) {
	markup := lift(hostile)
	markup.Key, markup.LeadHours = hostile, 40
	markup.Resume, _ = json.Marshal(map[string]string{"html": hostile, "long": strings.Repeat("x", 3000)})
	wide := lift(strings.Repeat("W", 256), "ceiling_ft > 12000", "temperature_c in -12.25..10.125", "wind_direction_deg in 10..20, 25..30, 315..5",
		"sum precip_mm < 1 or wind_gust_kmh < 30 or temperature_c > 10 during start-6h..end+24h missing ok", "weekday in SAT, SUN")
	wide.WithinHours, wide.Timezone = 90*24, "America/Argentina/Buenos_Aires"
	brief, week := lift("שלום \u202e brief"), lift("", "wind_gust_kmh < 18")
	fortnight := lift("14 days", "wind_gust_kmh < 1 or temperature_c > 21")
	brief.WithinHours, week.WithinHours, fortnight.WithinHours = 12, 6*24, 14*24
	fortnight.Tags = []string{strings.Repeat("W", 64), "north"}
	for _, spec := range []wake.Spec{wide, brief, week, fortnight, markup} {
		all = append(all, w.register(spec))
	}
	w.refusal = http.StatusNotFound
	w.tickAt(0, 3)
	return all[len(all)-1], all
}

func TestInChromium(t *testing.T) {
	w := newWorld(t, setup{})
	marked, links := awkwardWakes(w)
	mux := http.NewServeMux()
	mounts := []string{"/", "/stripped/", "/bare"}
	mux.Handle("/{$}", w.page)
	mux.Handle("/stripped/", http.StripPrefix("/stripped/", w.page))
	mux.Handle("/bare", http.StripPrefix("/bare", w.page))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !slices.Contains(mounts, r.URL.Path) {
			t.Errorf("the browser also asked for %s", r.URL.Path)
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	b := openBrowser(t)
	console := chromedp.Console(b.ctx)

	for _, link := range append(links, "") {
		b.do(chromedp.Navigate(server.URL + "/" + link))
		for _, look := range []struct {
			width          int64
			scheme, ground string
		}{{360, "dark", "rgb(15, 19, 23)"}, {880, "light", "rgb(245, 246, 247)"}} {
			b.do(chromedp.EmulateViewport(look.width, 740))
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}},
			})
			w.ok(err)
			b.expect("the background", `getComputedStyle(document.body).backgroundColor`, look.ground)
			b.expect("overflow", spilling, "")
			b.expect("colliding labels", colliding, "")
			b.expect("faint text", faint, "")
		}
		b.expect("planted markup", `[...document.querySelectorAll("script, img, #planted")].join()`, "")
	}
	markedRow := "#" + strings.TrimPrefix(marked, "?wake=") + " .name a"
	b.expect("the label in the list", `document.querySelector("`+markedRow+`").textContent`, hostile)

	for _, mount := range mounts {
		b.do(chromedp.Navigate(server.URL + mount))
		b.follow(markedRow)
		b.expect("the wake's address", `location.pathname + location.search`, mount+marked)
		b.expect("the label", `document.querySelector("h1").textContent`, hostile)
		b.expect("the title", `document.title`, hostile+" · WeatherWake")
		b.expect("the resume value", `JSON.parse(document.querySelector("pre").textContent).html`, hostile)
		b.follow(".back")
		b.expect("the way back", `location.pathname + " " + document.querySelector("h1").textContent`, mount+" Wakes")
	}

	// A planted script must be the first thing that the policy blocks.
	b.expect("a planted script", `{
		const script = document.createElement("script")
		script.textContent = "document.title = 'ran'"
		document.body.append(script)
		document.title
	}`, "Wakes · WeatherWake")
	for message, err := range console {
		if err != nil || !strings.Contains(message.Text, "inline script") {
			t.Errorf("the console's first message is %q (%v), want one on the planted script", message.Text, err)
		}
		break
	}
}

func TestOnAPhone(t *testing.T) {
	w := newWorld(t, setup{})
	fleet(w)
	w.refusal = http.StatusForbidden
	w.tickAt(0)
	unsent := lift("unsent")
	unsent.LeadHours, unsent.NotBefore = 40, hour(33)
	w.register(unsent)
	w.refusal = http.StatusServiceUnavailable
	w.ok(w.engine.Tick(t.Context()))
	server := httptest.NewServer(w.page)
	t.Cleanup(server.Close)
	b := openBrowser(t)
	b.do(chromedp.EmulateViewport(360, 640), chromedp.Navigate(server.URL))

	const firstScreen = `(selector => [...document.querySelectorAll(selector)]
		.filter(e => e.getBoundingClientRect().height > 0 && e.getBoundingClientRect().bottom <= innerHeight).map(e => e.textContent).join())`
	b.expect("what needs attention", firstScreen+`(".tile a")`, "1 failed,1 not sent")
	b.expect("the next window", firstScreen+`("tbody tr:first-child :is(.name > a, .outlook b)")`, "lift 000,Tue 2 Mar, 06:00–09:00 EST")
	b.expect("the tiles' share of the screen", `String(document.querySelector(".tiles").offsetHeight < innerHeight / 4)`, "true")
	b.expect("overflow", spilling, "")

	b.do(chromedp.SendKeys(chromedp.CSS("[name=search]"), "lift 07"))
	b.follow("[role=search] button")
	b.expect("the search", `document.querySelector(".paging").innerText`, "1–10 of 10")
	b.follow(".name a")
	b.do(chromedp.Click(chromedp.CSS("summary")))
	b.expect("hourly values, without hovering", `document.querySelector(".values li").innerText`, "00:00\n50")
	b.expect("overflow", spilling, "")
	b.follow(".back")
	b.expect("the way back", `document.querySelector("[name=search]").value`, "lift 07")
}

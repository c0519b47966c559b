package target

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/netip"
	"net/textproto"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"github.com/weatherwake/weatherwake/internal/calendar"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/internal/outbound"
)

const maxRecipients = 50

// mailer sends each event as one e-mail, over a connection of its own.
type mailer struct {
	host, port  string
	helo        string
	implicitTLS bool // smtps
	startTLS    mail.TLSPolicy
	tls         *tls.Config
	user        *url.Userinfo
	from        *netmail.Address
	to          []*netmail.Address
	now         func() time.Time
}

func newMailer(u *url.URL, cfg Config) (func(context.Context, webhook.Message) error, error) {
	// A plus sign is far likelier to be part of an address than to mean a space.
	query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
	for name := range query {
		if name != "from" && name != "to" && name != "starttls" && name != "helo" {
			err = errMailForm
		}
	}
	if err != nil || u.Fragment != "" || strings.Trim(u.Path, "/") != "" {
		return nil, errMailForm
	}
	m := &mailer{host: u.Hostname(), port: cmp.Or(u.Port(), "587"), user: u.User, now: cfg.Now}
	m.implicitTLS = u.Scheme == "smtps"
	if m.implicitTLS {
		m.port = cmp.Or(u.Port(), "465")
	}
	if _, err := strconv.ParseUint(m.port, 10, 16); err != nil {
		return nil, errMailForm
	}
	if m.from, err = netmail.ParseAddress(query.Get("from")); err != nil {
		return nil, errors.New("an e-mail URL needs from= with one address, such as from=wakes@example.com")
	}
	m.to, err = netmail.ParseAddressList(strings.Join(query["to"], ","))
	if err != nil || len(m.to) == 0 || len(m.to) > maxRecipients {
		return nil, fmt.Errorf("an e-mail URL needs to= with 1 to %d addresses, separated by commas", maxRecipients)
	}
	m.helo = cmp.Or(query.Get("helo"), fullHostName(m.from.Address))
	if !heloForm.MatchString(m.helo) {
		return nil, errors.New("helo must be this machine's full name, such as helo=wakes.example.com")
	}
	if err := m.chooseTLS(strings.ToLower(query.Get("starttls")), cfg.MailTLS); err != nil {
		return nil, err
	}
	return m.send, nil
}

var errMailForm = errors.New("an e-mail URL must look like smtp://user:password@host:587?from=ADDRESS&to=ADDRESS, " +
	"with no other parameter but starttls and helo; percent-encode any %, #, / or ? in the password")

var heloForm = regexp.MustCompile(`^[A-Za-z0-9.:\[\]-]{1,255}$`)

// fullHostName returns a name to greet with, as strict servers refuse one with no dot.
func fullHostName(sender string) string {
	host, _ := os.Hostname()
	domain := sender[strings.LastIndexByte(sender, '@')+1:]
	for _, name := range []string{host, domain} {
		if strings.Contains(name, ".") && heloForm.MatchString(name) {
			return name
		}
	}
	return "weatherwake.localdomain"
}

func (m *mailer) chooseTLS(startTLS string, base *tls.Config) error {
	m.tls = cmp.Or(base.Clone(), &tls.Config{})
	m.tls.ServerName = cmp.Or(m.tls.ServerName, m.host)
	ip, _ := netip.ParseAddr(m.host)
	loopback := ip.IsLoopback() || strings.EqualFold(m.host, "localhost")
	switch {
	case startTLS != "" && startTLS != "required" && startTLS != "off":
		return errors.New("starttls must be required or off")
	case m.implicitTLS:
		m.startTLS = mail.NoTLS
	case startTLS == "off" && m.user != nil && !loopback:
		return errors.New("starttls=off would send the password in the clear; leave one of them out")
	case startTLS == "off":
		m.startTLS = mail.NoTLS
	case startTLS == "" && loopback:
		// Nothing leaves the machine, and a local relay's certificate is self-signed.
		m.startTLS, m.tls.InsecureSkipVerify = mail.TLSOpportunistic, true
	default:
		m.startTLS = mail.TLSMandatory
	}
	return nil
}

func (m *mailer) send(ctx context.Context, msg webhook.Message) error {
	event, err := readEvent(msg)
	if err != nil {
		return err
	}
	letter, err := m.compose(msg.ID, event)
	if err != nil {
		return err
	}
	options := []mail.Option{
		mail.WithHELO(m.helo), mail.WithTLSPolicy(m.startTLS), mail.WithTLSConfig(m.tls), mail.WithoutNoop(), mail.WithoutRset(),
		mail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return m.dial(ctx) }),
	}
	if deadline, ok := ctx.Deadline(); ok {
		options = append(options, mail.WithTimeout(max(time.Until(deadline), time.Second)))
	}
	if password, _ := m.user.Password(); m.user != nil {
		// chooseTLS has seen to the encryption.
		options = append(options, mail.WithUsername(m.user.Username()), mail.WithPassword(password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlainNoEnc, mail.SMTPAuthLoginNoEnc))
	}
	client, err := mail.NewClient(m.host, options...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, letter)
	}
	if err == nil || letter.IsDelivered() { // a failed goodbye must not repeat the mail
		return nil
	}
	return mailError(ctx, err)
}

// dial returns a connection that closes when ctx ends, which the mail client
// heeds only while it dials. [Target.Notify] always ends ctx.
func (m *mailer) dial(ctx context.Context) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(m.host, m.port))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if m.implicitTLS {
		return tls.Client(conn, m.tls), nil
	}
	return conn, nil
}

func (m *mailer) compose(id string, e *webhook.Event) (*mail.Msg, error) {
	letter := mail.NewMsg()
	letter.FromMailAddress(m.from)
	letter.ToMailAddress(m.to...)
	// The dash is not ASCII, so the whole subject is encoded, and a label that
	// looks like an encoded word is not decoded.
	letter.Subject(cmp.Or(summary.Label(e.Label), "WeatherWake") + " — " + summary.Headline(e))
	letter.SetMessageIDWithValue(id + "@weatherwake") // a mailbox can then drop a repeat
	letter.SetDateWithValue(m.now())
	letter.SetUserAgent("WeatherWake")
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	if urgent(e) {
		letter.SetImportance(mail.ImportanceHigh)
	}
	letter.SetBodyString(mail.TypeTextPlain, text(e)+"\n\n"+webhook.Notice+"\n")
	// A warning gets no entry, since its spell moves and a mailed entry cannot follow it.
	status, changes := calendar.StatusAfter(e.Type)
	if e.Window == nil || !changes || e.Condition.Hazard {
		return letter, nil
	}
	entry := calendar.Encode(calendar.Entry{
		UID: calendar.UID(e.WakeID, e.Condition.Repeat, e.Window.Start), Revision: e.Sequence, ChangedAt: e.Timestamp,
		Status: status, Start: e.Window.Start, End: e.Window.End, Steps: e.Steps,
		Label: e.Label, Location: e.Condition.Location, Summary: e.Summary, Credit: e.Attribution,
	})
	kind := mail.WithFileContentType("text/calendar; charset=utf-8")
	return letter, letter.AttachReader("window.ics", strings.NewReader(entry), kind)
}

// mailError keeps only the reply code of a failure, as a server's words may
// quote an address or the password.
func mailError(ctx context.Context, err error) error {
	code, step := 0, "connecting and signing in"
	if failed, ok := errors.AsType[*mail.SendError](err); ok {
		code, step = failed.ErrorCode(), failed.Reason.String()
	} else if reply, ok := errors.AsType[*textproto.Error](err); ok {
		code = reply.Code
	}
	switch {
	case code >= 500:
		return fmt.Errorf("%w: the mail server answered %d on %s", webhook.ErrPermanent, code, step)
	case code >= 400:
		return fmt.Errorf("the mail server answered %d on %s", code, step)
	case ctx.Err() != nil:
		return outbound.NoAnswer(ctx.Err())
	// The mail client has no error values for these two.
	case strings.Contains(err.Error(), "does not support STARTTLS"):
		return errors.New("the mail server does not offer STARTTLS; use smtps://, or starttls=off on a network that you trust")
	case strings.Contains(err.Error(), "does not support SMTP AUTH"), errors.Is(err, mail.ErrNoSupportedAuthDiscovered):
		return errors.New("the mail server does not take a password; leave the user out of the URL")
	}
	return outbound.NoAnswer(err)
}

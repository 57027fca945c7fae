package order

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func TestTextsAreReadAsTheirLocaleWritesThem(t *testing.T) {
	for ascending, kind := range map[string]Kind{
		"$9|$45.50|$1,200|$10,000.01": Numbers, "9,50 €|45 €|1.200,00 €": Numbers, "-$20|−$3|$0|+$4": Numbers, "900|1 200|12 000": Numbers,
		"₹99|₹1,20,000|₹12,00,000": Numbers, "٩|٤٥|١٢٠": Numbers, "Free|$5|$10|—": Numbers, "1 item|9 items|10 items": Numbers, "v1.2|v1.9|v1.10": Numbers,
		"2030-12-31|2031-01-02T09:00:00Z|2031-01-02T10:00:00Z": Dates, "31.12.2030|02.01.2031|01.02.2031": Dates, "12/31/30|1/2/31|2/1/31": Dates,
		"Dec 31, 2030|Jan 2, 2031, 11:00 AM|Jan 2, 2031, 1:00 PM": Dates, "3. März 2031|1. Mai 2031|2. Dez. 2031": Dates, "mardi 2 juin 2031|1 juil. 2031|3 août 2031": Dates,
		"2031年2月9日|2031年2月10日|2031年11月1日": Dates, "9:00 am|12:30 pm|1:00 pm": Dates,
		"apple|Éclair|Fig": Text, "a 2|b 10|c 11": Text, "1.2.3|1.10.0|2.0.0": Text, "10 KB|2 MB|3 GB": Text, "Globe, $9|Arc, $45|Desk, $120": Priced,
	} {
		texts := strings.Split(ascending, "|")
		c := Read(texts)
		slices.Reverse(texts)
		if back := Read(texts); c.Kind != kind || c.Fault(false) != "" || back.Fault(true) != "" || back.Fault(false) == "" {
			t.Errorf("%s: kind %d, %q, reversed %q and %q", ascending, c.Kind, c.Fault(false), back.Fault(true), back.Fault(false))
		}
	}
}

func TestNumbersInTheOrderOfTheirSpellingAreOutOfOrder(t *testing.T) {
	c := Read([]string{"$100", "$120", "$45", "$9"})
	if got := c.Fault(false); got != `"$120" comes before "$45"` || !c.InOrderAsSpelt(false) || c.InOrderAsSpelt(true) {
		t.Error(got)
	}
}

func TestAnySortedNumbersAreInOrderInEveryNotation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values := make([]float64, 2+random.IntN(8))
		for i := range values {
			values[i] = float64(random.Int64N(1<<random.IntN(34))-50) / 100
		}
		slices.Sort(values)
		for _, tag := range []language.Tag{language.English, language.German, language.French, language.Hindi, language.Persian} {
			var texts []string
			for _, v := range values {
				texts = append(texts, message.NewPrinter(tag).Sprintf("%.2f €", v))
			}
			if c := Read(texts); c.Kind != Numbers || c.Fault(false) != "" {
				t.Fatalf("%q: kind %d, %s", texts, c.Kind, c.Fault(false))
			}
		}
	}
}

func FuzzAnOrderReversedIsTheOtherOrder(f *testing.F) {
	f.Add("$9|1,200 kg|3. Mai 2031|1/2/31 9:00 pm|٤")
	f.Fuzz(func(t *testing.T, joined string) {
		texts := strings.Split(joined, "|")
		c := Read(texts)
		slices.Reverse(texts)
		if back := Read(texts); back.Kind == c.Kind && len(c.Breaks(false)) != len(back.Breaks(true)) {
			t.Errorf("%v and %v", c.Breaks(false), back.Breaks(true))
		}
	})
}

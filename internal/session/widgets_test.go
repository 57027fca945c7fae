package session_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatComesWithThePointer(t *testing.T) {
	t.Parallel()
	rows := func(style, row string) string {
		return `<style>li{padding:8px}` + style + `</style><ul style="margin-top:200px">` + strings.ReplaceAll(row, "NAME", "Plan") + strings.ReplaceAll(row, "NAME", "Notes") + `</ul>`
	}
	const row, rename = `<li>NAME <button onclick="done('NAME')">Rename</button>`, `click "Rename" in "Notes"`
	const card = `<div id=card style="position:relative;width:240px;padding:20px;margin:300px"><button onclick="done('button')">Go</button><div id=veil hidden style="position:absolute;inset:0" onclick="done('veil')"></div></div>`
	days := ""
	for i := 1; i <= 20; i++ {
		days += fmt.Sprintf(`<td><button onclick="done('day %d')">Day %d</button>`, i, i)
	}
	tryCases(t, map[string]string{"picker": `<button onclick="opener.postMessage('teal','*')">Teal</button><button>Idle</button>`}, []pageCase{
		{name: "clear until hovered", html: rows(`button{opacity:0}li:hover button{opacity:1}`, row), calls: rename, says: says("RESULT Notes")},
		{name: "not displayed until hovered", html: rows(`button{display:none}li:hover button{display:inline}`, row), calls: rename, says: says("RESULT Notes")},
		{name: "not made until hovered", calls: rename, says: says("RESULT Notes"),
			html: rows("", `<li onmouseenter="this.append(Object.assign(document.createElement('button'),{textContent:'Rename',onclick:()=>done('NAME')}))">NAME`)},
		{name: "deaf until hovered", html: rows(`button{pointer-events:none}li:hover button{pointer-events:auto}`, row), calls: rename, says: says("RESULT Notes")},
		{name: "a menu in a menu", calls: `click "Lamps"`, says: says("RESULT lamps"),
			html: `<style>li ul{display:none}li:hover>ul{display:block}</style><ul><li>Shop<ul><li>Home<ul><li><button onclick="done('lamps')">Lamps</button></ul></ul></ul>`},
		{name: "hidden for good", html: rows(`button{visibility:hidden}`, row), calls: rename, fails: true, says: says("on the page but hidden")},
		{name: "the hover is no answer to the click", calls: rename, says: says("finding: high dead-control"),
			html: rows(`li:not(.on) button{display:none}`, `<li onmouseenter="this.className='on'">NAME <button>Rename</button>`)},
		{name: "a cover by a style", html: card + `<style>#card:hover #veil{display:block}</style>`, fails: true, says: says("finding: high blocked-control.*veil", "!RESULT")},
		{name: "a cover by a script", html: strings.Replace(card, "300px", "40px", 1) + `<script>card.onmouseenter=()=>requestAnimationFrame(()=>veil.hidden=false)</script>`,
			fails: true, says: says("finding: high blocked-control.*veil", "!RESULT")},
		{name: "a cover that the press brings", html: `<button onpointerdown="v.hidden=false">Go</button><div id=v hidden style="position:fixed;inset:0" onpointerup="done('let go')"></div>`, says: says("RESULT let go")},
		{name: "a frozen column", calls: "click \"Day 20\"\nclick \"Day 2\"", says: says(`RESULT day 2"`),
			html: `<div style="width:600px;overflow:auto"><table style="white-space:nowrap"><tr><th style="position:sticky;left:0;background:#eee;min-width:400px">Team` + days + `</table></div>`},
		{name: "a tall sticky header", calls: "scroll scrollable bottom\nclick \"Go\"", says: says("RESULT clear"),
			html: `<div style="height:300px;overflow:auto"><div style="position:sticky;top:0;height:200px;background:#eee">Head</div><div style="height:400px"></div><button onclick="done('clear')">Go</button><div style="height:900px"></div></div>`},
		{name: "an effect in another window", html: `<button onclick="window.open('/picker')">Go</button><script>onmessage=e=>done(e.data)</script>`,
			calls: "click \"Go\"\nwindow \"picker\"\nclick \"Teal\"\nwindow 1", says: says("RESULT teal")},
		{name: "none in any window", calls: "window \"picker\"\nclick \"Idle\"", says: says("finding: high dead-control")},
	})
}

// virtualList draws only the rows in view, of so many. label gives the words of row n.
func virtualList(rows int, across bool, label, then string) string {
	size, side, at := "height", "top", "scrollTop"
	if across {
		size, side, at = "width", "left", "scrollLeft"
	}
	return fmt.Sprintf(`<div id=w style="height:300px;width:400px;overflow:auto"><div id=p style="%s:%dpx;min-height:40px;position:relative"></div></div><script>
		w.onscroll=()=>{const first=Math.floor(w.%s/80);p.innerHTML=[0,1,2,3,4,5].map(i=>first+i).filter(n=>n<%d).map(n=>'<button style="position:absolute;%s:'+n*80+'px">'+%s+'</button>').join('')};
		%s;w.onscroll();p.onclick=e=>done(e.target.textContent)</script>`, size, rows*80, at, rows, side, label, then)
}

func TestRowsThatAreDrawnOnDemand(t *testing.T) {
	t.Parallel()
	const numbered, shuffled = `'Town '+n`, `'Town '+n*37%61`
	tryCases(t, map[string]string{"towns": virtualList(300, false, numbered, "")}, []pageCase{
		{name: "far down", html: virtualList(50000, false, numbered, ""), calls: "scroll to \"Town 41234\"\nclick \"Town 41234\"", says: says("RESULT Town 41234")},
		{name: "with no scroll step", html: virtualList(61, false, shuffled, ""), calls: `click "Town 20"`, says: says("RESULT Town 20")},
		{name: "upward", html: virtualList(61, false, shuffled, "w.scrollTop=1e6"), calls: `click "Town 37"`, says: says("RESULT Town 37")},
		{name: "sideways", html: virtualList(61, true, shuffled, ""), calls: `click "Town 20"`, says: says("RESULT Town 20")},
		{name: "drawn anew after a search that outlasts the step's wait", calls: `click "Town 20"`, says: says("RESULT Town 20"),
			html: virtualList(61, true, shuffled, `w.addEventListener('scroll',()=>fetch('/wait/150'))`)},
		{name: "not in the list", html: virtualList(30, false, numbered, ""), calls: `click "Town 31" ;; eval "w.scrollTop"`, says: says("→ 0")},
		{name: "in a frame", html: `<iframe title=Towns src=/towns width=500 height=400></iframe>`, calls: `click "Town 200"`, says: says("RESULT Town 200")},
		{name: "a feed that grows", calls: `scroll to "Post 70"`, says: says(`Post 70`),
			html: `<div id=f></div><script>n=0;more=()=>{for(let i=0;i<25;i++)f.insertAdjacentHTML('beforeend','<p style="height:60px">Post '+ ++n)};more();
				onscroll=()=>scrollY+innerHeight>document.body.scrollHeight-5&&fetch('/status/200').then(more)</script>`},
	})
}

func TestChoicesAreReadBack(t *testing.T) {
	t.Parallel()
	list := func(attributes, script string) string {
		return `<button id=m role=combobox aria-label=Meal aria-expanded=false>Fish</button><div id=l role=listbox hidden ` + attributes + `><p role=option>Fish<p role=option>Vegan<p role=option>Meat</div>
			<script>show=open=>{l.hidden=!open;m.ariaExpanded=open};m.onclick=()=>show(true);` + script + `</script>`
	}
	const vegan = `select "Meal" "Vegan"`
	several := list("aria-multiselectable=true", `l.onclick=e=>{e.target.ariaSelected=e.target.ariaSelected!='true';done([...l.querySelectorAll('[aria-selected=true]')].map(o=>o.textContent))};onkeydown=()=>show(false)`)
	tryCases(t, nil, []pageCase{
		{name: "lost to a blur", html: list("", `m.onblur=()=>show(false);l.onclick=e=>m.textContent=e.target.textContent`), calls: vegan, fails: true, says: says(`"Vegan" was chosen, but .* reads "Fish"`)},
		{name: "off by one", html: list("", `l.onclick=e=>{m.textContent=e.target.nextSibling.textContent;show(false)}`), calls: vegan, fails: true, says: says(`reads "Meat"`)},
		{name: "shown in other words", html: list("", `l.onclick=()=>{m.textContent='VG';show(false)}`), calls: vegan, says: says(`→ it reads "VG"`)},
		{name: "no such option", html: list("", ""), calls: `select "Meal" "Soup"`, fails: true, says: says(`it offers "Fish", "Vegan", "Meat"`)},
		{name: "several", html: several, calls: vegan + "\nselect \"Meal\" \"Meat\"\n" + vegan + "\nexpect option hidden", says: says("RESULT Vegan,Meat", "it already was")},
		{name: "a native list that goes back", html: `<select aria-label=Meal onchange="this.selectedIndex=0"><option>Fish<option>Vegan</select>`, calls: vegan, fails: true, says: says(`still reads "Fish"`)},
		{name: "a native list of actions", html: `<select aria-label=Meal onchange="done(this.value);this.selectedIndex=0"><option>Add<option>Vegan</select>`, calls: vegan, says: says("RESULT Vegan", `it reads "Add"`)},
		{name: "a hidden list behind a drawn one", calls: vegan + "\nexpect \"Meal\" value \"Vegan\"",
			html: `<label for=s>Meal</label><select id=s hidden><option>Fish<option>Vegan</select><div id=w style="cursor:pointer" onclick="l.hidden=false">Fish</div>
				<ul id=l hidden onclick="w.textContent=s.value=event.target.textContent;l.hidden=true"><li>Fish<li>Vegan</ul>`},
		{name: "a hidden list and nothing drawn", html: `<label for=s>Meal</label><select id=s hidden><option>Fish<option>Vegan</select><button onclick="done('sent')">Send</button>`, calls: vegan, fails: true, says: says("!RESULT")},
		{name: "words elsewhere are no option", calls: vegan, says: says("RESULT picked"),
			html: `<h2>Vegan</h2><input role=combobox aria-label=Meal oninput="l.hidden=false"><ul id=l hidden onclick="done('picked');l.hidden=true"><li>Vegan</ul>`},
		{name: "a list with its own search", calls: vegan, says: says("RESULT Vegan"),
			html: `<button role=combobox aria-label=Meal onclick="p.hidden=false;q.focus()">None</button><div id=p hidden><input id=q aria-label=Find oninput="o.textContent=this.value">
				<p id=o role=option onclick="done(o.textContent);p.hidden=true">Fish</p></div>`},
		{name: "a label that lets the pointer through", calls: `expect clickable count 0`,
			html: `<div id=n style="pointer-events:none" onclick="m.focus()">Meal</div><div id=m role=combobox tabindex=0 aria-labelledby=n>Fish</div>`},
		{name: "radio buttons", html: `<div role=radiogroup aria-label=Meal onchange="done('vegan')"><label><input type=radio name=m checked>Fish</label><label><input type=radio name=m>Vegan</label></div>`, calls: vegan, says: says("RESULT vegan")},
	})
}

func TestFieldsOfEveryMake(t *testing.T) {
	t.Parallel()
	boxes := func(attributes, moveOn string) string {
		return `<div id=g><input aria-label=Code ` + attributes + `>` + strings.Repeat(`<input aria-label=More `+attributes+`>`, 3) +
			`</div><script>g.oninput=({target:box})=>{` + moveOn + `;done([...g.children].map(i=>i.value).join(''))}</script>`
	}
	slider := func(style, script string) string {
		return `<div id=s role=slider aria-label=Volume aria-valuemin=0 aria-valuemax=100 aria-valuenow=20 ` + style + `></div><script>set=v=>done(s.ariaValueNow=Math.max(0,Math.min(100,v)));` + script + `</script>`
	}
	const wide, tall = `tabindex=0 style="width:300px;height:30px"`, `tabindex=0 aria-orientation=vertical style="width:30px;height:300px"`
	const arrows = `s.onkeydown=e=>set(+s.ariaValueNow+({ArrowRight:5,ArrowLeft:-5}[e.key]??0))`
	tryCases(t, nil, []pageCase{
		{name: "an edit context", calls: "fill \"Source\" \"one\"\nfill \"Source\" \"two\"", says: says(`RESULT two"`),
			html: `<div id=e aria-label=Source style="height:60px"></div><script>c=e.editContext=new EditContext();c.ontextupdate=()=>done(e.textContent=c.text);
				e.onkeydown=k=>{if(k.ctrlKey){k.preventDefault();c.updateSelection(0,c.text.length)}}</script>`},
		{name: "a tiny textarea", calls: "fill \"Source\" \"select 1\"\nexpect \"Source\" value \"select 1\"",
			html: `<div><textarea id=t aria-label=Source style="position:absolute;opacity:0;width:1px;height:1px"></textarea><pre id=v>old</pre></div><script>
				t.onkeydown=e=>{if(e.ctrlKey)v.textContent=' '};t.oninput=()=>{v.textContent+=t.value;t.value=''}</script>`},
		{name: "a tiny textarea that draws nothing", calls: `fill "Source" "select 1"`, fails: true, says: says("finding: high lost-input"),
			html: `<div><textarea aria-label=Source style="position:absolute;opacity:0;width:1px;height:1px" oninput="this.value=''"></textarea><pre>old</pre></div>`},
		{name: "unformatted on focus", html: `<input aria-label=Budget value="$1,200" onfocus="setTimeout(()=>this.value=this.value.replace(/\D/g,''))" oninput="done(this.value)">`, calls: `fill "Budget" "950"`, says: says("RESULT 950")},
		{name: "a mask that places the caret a frame later", calls: `fill "Phone" "5550143"`, says: says(`it reads "555-0143"`),
			html: `<input aria-label=Phone oninput="const d=this.value.replace(/\D/g,'');this.value=d.padEnd(7,'_').replace(/.../,'$&-');requestAnimationFrame(()=>{const at=d.length+(d.length>2);this.setSelectionRange(at,at)})">`},
		{name: "boxes that move on a frame later", html: boxes("maxlength=1", `requestAnimationFrame(()=>box.nextSibling?.focus())`), calls: "fill \"Code\" \"ABCD\"\nfill \"Code\" \"4815\"", says: says("RESULT 4815")},
		{name: "boxes of two that move on by a timer", html: boxes("maxlength=2", `box.value[1]&&setTimeout(()=>box.nextSibling?.focus(),80)`), calls: `fill "Code" "48151623"`, says: says("RESULT 48151623")},
		{name: "boxes that stop half way", html: boxes("maxlength=1", `g.children[1].focus()`), calls: `fill "Code" "4815"`, fails: true, says: says("did not take the text")},
		{name: "a slider", html: slider(wide, arrows), calls: "fill \"Volume\" \"95\"\nfill \"Volume\" \"10\"", says: says(`RESULT 10"`)},
		{name: "a vertical slider", html: slider(tall, `s.onkeydown=e=>set(+s.ariaValueNow+({ArrowUp:1,ArrowDown:-1}[e.key]??0))`), calls: `fill "Volume" "73"`, says: says("RESULT 73")},
		{name: "a slider for the pointer only", html: slider(wide, `s.onpointermove=e=>e.buttons&&set(Math.round((e.offsetX-20)/2.6))`), calls: `fill "Volume" "85"`, says: says("RESULT 85")},
		{name: "one that runs downward", html: slider(tall, `s.onpointerup=e=>set(Math.round(e.offsetY/3))`), calls: `fill "Volume" "70"`, says: says("RESULT 70")},
		{name: "between a slider's steps", html: slider(wide, arrows), calls: `fill "Volume" "32"`, fails: true, says: says(`it reads "30"`)},
		{name: "past its end", html: slider(wide, arrows), calls: `fill "Volume" "130"`, fails: true, says: says("a number from 0 to 100", "!RESULT")},
		{name: "a slider that is stuck", html: slider(wide, ""), calls: `fill "Volume" "2"`, fails: true, says: says(`it reads "20"`)},
		{name: "a role from internals", calls: "check switch \"Email me\"\nexpect \"Email me\" checked",
			html: `<x-switch tabindex=0>On or off</x-switch><script>customElements.define('x-switch',class extends HTMLElement{own=Object.assign(this.attachInternals(),{role:'switch',ariaChecked:'false',ariaLabel:'Email me'});
				connectedCallback(){this.onclick=()=>this.own.ariaChecked='true'}})</script>`},
		{name: "a label for a custom field", calls: "fill \"Town\" \"Leeds\"\nexpect \"Town\" value \"Leeds\"",
			html: `<label for=c>Town</label><x-field id=c></x-field><script>customElements.define('x-field',class extends HTMLElement{static formAssociated=true;
				connectedCallback(){this.attachShadow({mode:'open'}).innerHTML='<input>'}})</script>`},
		{name: "a label for what is no field", html: `<label for=s>Level</label>` + strings.Replace(slider(wide, arrows), "aria-label=Volume", "", 1), calls: `fill "Level" "30"`, says: says("RESULT 30")},
		{name: "a part of a date that is drawn anew", calls: `fill "Day" "Sample"`, fails: true, says: says(`did not take the text as it is: it reads "31"`),
			html: `<p id=p oninput="p.innerHTML=drawn"></p><script>p.innerHTML=drawn='<span role=spinbutton aria-label=Day contenteditable>31</span>'</script>`},
		{name: "a wrapper", html: `<div data-testid=town><input aria-label=Town oninput="done(this.value)"></div>`, calls: `fill testid=town "Leeds"`, says: says("RESULT Leeds")},
	})
}

func TestDragsAndFiles(t *testing.T) {
	t.Parallel()
	board := func(script string) string {
		return `<div id=c style="padding:16px;user-select:none">Card</div><div id=z style="margin-top:80px;padding:40px">Done</div><script>lifted=timer=0;
			onpointermove=()=>clearTimeout(timer);onpointerup=e=>{if(lifted&&z.contains(e.target)){z.append(c);done('moved')}};` + script + `</script>`
	}
	const drag, upload = `drag "Card" to "Done"`, `upload "Files" note.txt`
	tryCases(t, nil, []pageCase{
		{name: "after a short hold", html: board(`c.onpointerdown=()=>timer=setTimeout(()=>lifted=1,200)`), calls: drag, says: says("RESULT moved", "!→")},
		{name: "after a long hold", html: board(`c.onpointerdown=()=>timer=setTimeout(()=>lifted=1,600)`), calls: drag, says: says("RESULT moved")},
		{name: "no long press on the way", html: board(`c.onpointerdown=()=>{lifted=1;timer=setTimeout(()=>{lifted=0;done('menu')},600)}`), calls: drag, says: says("RESULT moved")},
		{name: "nothing to drag", html: board(""), calls: drag, says: says("→ nothing moved")},
		{name: "by its handle", html: board(`c.innerHTML='<b style="cursor:grab" onpointerdown="lifted=1">⠿</b> <span>Card</span>'`), calls: drag, says: says("RESULT moved")},
		{name: "a stroke", html: `<canvas width=400 height=300 style="position:fixed;top:0;left:0" onpointermove="event.pressure&&done('ink')"></canvas>`, calls: "drag at=100,100 to at=300,200", says: says("RESULT ink")},
		{name: "the file system picker", html: `<button onclick="showOpenFilePicker().then(async([h])=>done(h.name+await(await h.getFile()).text()))">Files</button>`, calls: upload, says: says("RESULT note.txthello")},
		{name: "a drop zone", html: `<div style="padding:60px" ondragover="return false" ondrop="event.dataTransfer.files[0].text().then(done);return false">Files</div>`, calls: upload, says: says("RESULT hello")},
		{name: "a zone that refuses", html: `<div style="padding:60px" ondrop="done('dropped')">Files</div>`, calls: upload, fails: true, says: says("takes no dropped file", "!RESULT", "!file:")},
	})
}

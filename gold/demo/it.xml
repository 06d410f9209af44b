<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="it">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Categoria</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Sole</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Il '''Sole''' è la [[stella]] al centro del [[sistema solare]]. È composto soprattutto da idrogeno ed elio, e la sua [[interazione gravitazionale|gravità]] tiene unito il sistema solare. Il pianeta più vicino è [[Mercurio (astronomia)|Mercurio]], che riceve una radiazione più intensa rispetto alla [[Terra]].

== Energia ==
Come molte altre stelle, il Sole libera energia trasformando l'idrogeno in elio. Questa energia lascia la superficie sotto forma di luce, che raggiunge Mercurio in tre minuti e la Terra in otto. Durante un'[[eclissi solare]] totale la superficie è nascosta, perciò l'eclissi solare rivela la debole corona.

[[Categoria:Astronomia]]
[[en:Sun]]</text>
    </revision>
  </page>
  <page>
    <title>Terra</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''Terra''' è il terzo [[pianeta]] a partire dal [[Sole]] e il maggiore corpo roccioso del [[sistema solare]]. È l'unico pianeta noto che ospiti la vita. Gli oceani coprono gran parte della superficie, e l'atmosfera contiene soprattutto azoto e ossigeno.

La Terra gira intorno al Sole e ha un satellite naturale, la [[Luna]]. La Luna provoca le [[marea|maree]] negli oceani, e le maree rallentano gradualmente la rotazione del pianeta. Quando la Luna nasconde il Sole si verifica un'[[eclissi solare]]. Ogni eclissi solare è visibile solo da una parte della superficie.

[[Categoria:Astronomia]]
[[en:Earth]]</text>
    </revision>
  </page>
  <page>
    <title>Luna</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''Luna''' è l'unico satellite naturale della [[Terra]]. La sua superficie è coperta di crateri e di scure pianure di lava antica. Riflette la luce del [[Sole]], e le sue fasi cambiano mentre percorre la propria orbita.

[[File:Moon.jpg|miniatura|La luna piena vista dalla [[Terra]]]]
L'attrazione della Luna è la causa principale delle [[marea|maree]] sulla Terra, e le maree allargano lentamente la sua orbita. Quando passa esattamente tra la Terra e il Sole si verifica un'[[eclissi solare]]. Un'eclissi solare è quindi possibile solo durante il novilunio. I primi astronauti camminarono tra i crateri nel 1969.

[[Categoria:Astronomia]]
[[en:Moon]]</text>
    </revision>
  </page>
  <page>
    <title>Sistema solare</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Il '''sistema solare''' comprende il [[Sole]] e i corpi legati a esso dalla [[interazione gravitazionale|gravità]]: otto [[pianeta|pianeti]] e innumerevoli asteroidi e comete. Il Sole, la sua unica [[stella]], contiene quasi tutta la massa.

Il sistema nacque circa 4,6 miliardi di anni fa, quando la gravità fece collassare una nube di gas e polvere. I quattro pianeti interni, da [[Mercurio (astronomia)|Mercurio]] a Marte, sono rocciosi, quelli esterni sono giganti. Mercurio è il più piccolo e Giove il più grande. Gran parte degli asteroidi noti orbita tra Marte e Giove, mentre le comete provengono da regioni lontane.

[[Categoria:Astronomia]]
[[en:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Pianeta</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Un '''pianeta''' è un grande corpo in orbita intorno a una [[stella]], reso sferico dalla propria [[interazione gravitazionale|gravità]]. I pianeti crescono in un disco di gas e polvere che circonda una stella giovane. Col tempo liberano la propria orbita dai corpi minori.

Il [[sistema solare]] ha otto pianeti. [[Mercurio (astronomia)|Mercurio]], Venere, la [[Terra]] e Marte sono fatti di roccia e metallo, mentre gli altri sono giganti ricchi di gas o ghiaccio. La Terra è il pianeta roccioso più grande e Mercurio il più piccolo. Fuori dal sistema solare i telescopi hanno scoperto migliaia di pianeti.

[[Categoria:Astronomia]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Stella</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Una '''stella''' è una sfera luminosa di plasma caldo tenuta insieme dall'[[interazione gravitazionale]]. La stella più vicina è il [[Sole]]. Le stelle nascono quando l'interazione gravitazionale comprime una nube di gas, e il materiale rimasto forma spesso dei [[pianeta|pianeti]].

Una stella ricava energia dalla [[fusione nucleare]], che trasforma l'idrogeno in elio. La sua massa determina quanto dura l'idrogeno. Il Sole scalderà i suoi pianeti per altri cinque miliardi di anni circa e finirà come nana bianca. Una stella di massa molto maggiore si esaurisce presto ed esplode come supernova.

[[Categoria:Astronomia]]
[[en:Star]]</text>
    </revision>
  </page>
  <page>
    <title>Interazione gravitazionale</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Interazione gravitazionale''', o gravità, è il nome che indica l'attrazione tra tutti i corpi dotati di massa. Questa forza cresce con la massa e diminuisce con la distanza. Condensa le nubi di gas in [[stella|stelle]] e mantiene i pianeti del [[sistema solare]] sulle loro orbite. L'attrazione della [[Luna]] provoca le [[marea|maree]].

Isaac Newton dimostrò che una sola legge spiega la caduta dei corpi, le maree e le orbite del sistema solare. Albert Einstein descrisse poi la gravità come una curvatura dello spaziotempo. Secondo la sua teoria, una stella molto massiccia può collassare in un buco nero.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Categoria:Astronomia]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Marea</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''marea''' è la variazione regolare del livello del mare. È causata dalla [[gravità]] della [[Luna]] e del [[Sole]], insieme alla rotazione della [[Terra]]. Su gran parte delle coste l'alta marea arriva due volte al giorno.

Poiché la gravità diminuisce con la distanza, la Luna attrae il lato vicino della Terra più di quello opposto. Quando il Sole e la Luna sono allineati, l'alta marea sale più del solito. Conta anche la forma delle coste: in alcune baie il livello del mare varia di oltre dieci metri.

[[Categoria:Astronomia]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Eclissi solare</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Una '''eclissi solare''' avviene quando la [[Luna]] passa tra la [[Terra]] e il [[Sole]] e proietta la sua ombra al suolo. Non accade ogni mese, perché l'orbita della Luna è inclinata e di solito l'ombra manca la Terra.

In un'eclissi totale la Luna copre tutto il Sole per alcuni minuti, e gli osservatori possono vedere la corona. Se la Luna si trova nella parte lontana della sua orbita, resta visibile un anello brillante. Gli osservatori devono proteggere gli occhi con filtri speciali, poiché il Sole è molto più luminoso della corona.

[[Categoria:Astronomia]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Mercurio (astronomia)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Mercurio''' è il [[pianeta]] più piccolo del [[sistema solare]] e il più vicino al [[Sole]]. Completa un'orbita in 88 giorni, prima di ogni altro pianeta. La sua superficie è coperta di crateri e somiglia a quella della [[Luna]].

Mercurio ha un grande nucleo di ferro, ma è quasi privo di atmosfera. Senza un'atmosfera che trattenga il calore, la superficie è rovente di giorno e gelida di notte. Le sonde hanno trovato ghiaccio in crateri polari che il Sole non illumina mai. I crateri più antichi risalgono agli inizi del sistema solare.

== Voci correlate ==
* [[Terra]]

[[Categoria:Astronomia]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Gravità</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Interazione gravitazionale" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#RINVIA [[Interazione gravitazionale]]</text>
    </revision>
  </page>
</mediawiki>

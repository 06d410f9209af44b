<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="sv">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">Fil</namespace>
      <namespace key="10" case="first-letter">Mall</namespace>
      <namespace key="14" case="first-letter">Kategori</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Solen</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Solen''' är den [[stjärna]] som ligger i mitten av [[solsystemet]]. Den består mest av väte och helium, och dess [[gravitation]] håller ihop solsystemet. Den närmaste planeten är [[Merkurius (planet)|Merkurius]], som får mycket starkare strålning än [[jorden]].

== Energi ==
Liksom många andra stjärnor frigör solen energi genom att omvandla väte till helium i sin kärna. Denna energi lämnar ytan som ljus, som når Merkurius på tre minuter och jorden på åtta. Under en total [[solförmörkelse]] är ytan dold, och därför gör en solförmörkelse den svaga koronan synlig.

[[Kategori:Astronomi]]
[[en:Sun]]</text>
    </revision>
  </page>
  <page>
    <title>Jorden</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Jorden''' är den tredje [[planet]]en från [[solen]] och den största steniga himlakroppen i [[solsystemet]]. Den är den enda planet där man vet att det finns liv. Haven täcker större delen av ytan, och atmosfären består främst av kväve och syre.

Jorden går ett varv runt solen på ett år och har en naturlig satellit, [[månen]]. Månen orsakar [[tidvatten]] i haven, och detta tidvatten bromsar långsamt planetens rotation. När månen skymmer solen uppstår en [[solförmörkelse]]. Varje solförmörkelse syns bara från en del av ytan.

[[Kategori:Astronomi]]
[[en:Earth]]</text>
    </revision>
  </page>
  <page>
    <title>Månen</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Månen''' är [[jorden]]s enda naturliga satellit. Ytan är täckt av kratrar och mörka slätter av gammal lava. Månen lyser genom att reflektera ljus från [[solen]], och dess faser växlar medan den rör sig längs sin bana.

[[Fil:Moon.jpg|miniatyr|Fullmånen sedd från [[jorden]]]]
Månens dragningskraft är den främsta orsaken till [[tidvatten]] på jorden, och detta tidvatten vidgar långsamt månens bana. När den passerar rakt mellan jorden och solen uppstår en [[solförmörkelse]]. En solförmörkelse är därför bara möjlig vid nymåne. År 1969 gick astronauter för första gången omkring bland kratrarna på ytan.

[[Kategori:Astronomi]]
[[en:Moon]]</text>
    </revision>
  </page>
  <page>
    <title>Solsystemet</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Solsystemet''' består av [[solen]] och de himlakroppar som [[gravitation]]en binder till den. Dit hör åtta [[planet]]er och otaliga asteroider och kometer. Solen, systemets enda [[stjärna]], rymmer nästan hela massan.

Solsystemet bildades för omkring 4,6 miljarder år sedan, när gravitationen fick ett moln av gas och stoft att falla samman. De fyra inre planeterna, från [[Merkurius (planet)|Merkurius]] till Mars, är steniga, medan de yttre är jättar. Merkurius är minst och Jupiter störst. De flesta kända asteroider kretsar mellan Mars och Jupiter, medan kometer kommer från de kalla ytterområdena.

[[Kategori:Astronomi]]
[[en:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Planet</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">En '''planet''' är en stor himlakropp som kretsar kring en [[stjärna]] och har blivit rund av sin egen [[gravitation]]. Planeter växer fram i en skiva av gas och stoft runt en ung stjärna. Med tiden rensar de sina banor från mindre himlakroppar.

[[Solsystemet]] har åtta planeter. [[Merkurius (planet)|Merkurius]], Venus, [[jorden]] och Mars består av sten och metall, medan de övriga fyra är jättar med mycket gas eller is. Jorden är den största stenplaneten och Merkurius den minsta. Utanför solsystemet har teleskop hittat tusentals planeter kring andra stjärnor.

[[Kategori:Astronomi]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Stjärna</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">En '''stjärna''' är ett lysande klot av het plasma som hålls samman av [[gravitation]]. Den närmaste stjärnan är [[solen]]. Stjärnor föds när gravitationen pressar ihop ett gasmoln, och av det material som blir över bildas ofta [[planet]]er.

En stjärna får sin energi från [[kärnfusion]], som omvandlar väte till helium. Dess massa avgör hur länge förrådet av väte räcker. Solen kommer att värma sina planeter i ungefär fem miljarder år till och sluta som en vit dvärg. En stjärna med mycket större massa brinner snabbt ut och exploderar som en supernova.

[[Kategori:Astronomi]]
[[en:Star]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitation</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Gravitation''' är dragningskraften mellan alla kroppar som har massa. Kraften växer med massan och avtar med avståndet. Den samlar gasmoln till [[stjärna|stjärnor]] och håller planeterna i [[solsystemet]] kvar i sina banor. Dragningskraften från [[månen]] orsakar [[tidvatten]] i haven.

Isaac Newton visade att en enda lag förklarar fallande kroppar, tidvatten och banorna i solsystemet. Albert Einstein beskrev senare gravitationen som en krökning av rumtiden snarare än en kraft. Enligt hans teori kan en mycket tung stjärna falla samman till ett svart hål.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Kategori:Astronomi]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Tidvatten</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Tidvatten''' är havsytans regelbundna höjning och sänkning. Det orsakas av [[tyngdkraft]]en från [[månen]] och [[solen]] tillsammans med [[jorden]]s rotation. Vid de flesta kuster är det högvatten två gånger per dygn.

Eftersom tyngdkraften avtar med avståndet drar månen starkare i den närmaste sidan av jorden än i den bortre. När solen och månen står i linje blir det ovanligt kraftigt högvatten, vilket kallas springflod. Även kustens form påverkar hur starkt tidvatten en plats får: i trånga vikar kan havsytan stiga och sjunka mer än tio meter.

[[Kategori:Astronomi]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Solförmörkelse</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">En '''solförmörkelse''' uppstår när [[månen]] passerar mellan [[jorden]] och [[solen]] och kastar sin skugga på marken. Det händer inte varje månad, eftersom månens bana lutar och dess skugga oftast missar jorden.

Vid en total solförmörkelse täcker månen hela solen i några minuter, och åskådare kan då se koronan. När månen befinner sig i den bortre delen av sin bana förblir en ljus ring synlig. Åskådare behöver särskilda filter för att skydda ögonen, eftersom solen lyser mycket starkare än den svaga koronan.

[[Kategori:Astronomi]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Merkurius (planet)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Merkurius''' är den minsta [[planet]]en i [[solsystemet]] och den som ligger närmast [[solen]]. Den fullbordar ett varv på 88 dygn, snabbare än någon annan planet. Ytan är täckt av kratrar och påminner om [[månen]]s.

Merkurius har en stor kärna av järn men nästan ingen atmosfär. Utan en atmosfär som håller kvar värmen blir ytan glödhet på dagen och iskall på natten. Rymdsonder har hittat is i kratrar vid polerna, dit solen aldrig når. Några av de äldsta kratrarna bildades när solsystemet var ungt.

== Se även ==
* [[Jorden]]

[[Kategori:Astronomi]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Tyngdkraft</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Gravitation" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#OMDIRIGERING [[Gravitation]]</text>
    </revision>
  </page>
</mediawiki>

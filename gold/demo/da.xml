<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="da">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">Fil</namespace>
      <namespace key="10" case="first-letter">Skabelon</namespace>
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
      <text xml:space="preserve">'''Solen''' er den [[stjerne]], der ligger i midten af [[Solsystemet]]. Den består mest af brint og helium, og dens [[tyngdekraft]] holder sammen på Solsystemet. Den nærmeste planet er [[Merkur (planet)|Merkur]], som modtager langt stærkere stråling end [[Jorden]].

== Energi ==
Som mange andre stjerner frigør Solen energi ved at omdanne brint til helium i sin kerne. Denne energi forlader overfladen som lys, der når Merkur på tre minutter og Jorden på otte. Under en total [[solformørkelse]] er overfladen skjult, og derfor gør en solformørkelse den svage korona synlig.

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
      <text xml:space="preserve">'''Jorden''' er den tredje [[planet]] fra [[Solen]] og det største klippelegeme i [[Solsystemet]]. Den er den eneste planet, hvor man ved, at der findes liv. Havene dækker det meste af overfladen, og atmosfæren består hovedsagelig af kvælstof og ilt.

Jorden kredser om Solen en gang om året og har én naturlig satellit, [[Månen]]. Månen skaber [[tidevand]] i havene, og tidevandet bremser langsomt planetens rotation. Når Månen skjuler Solen, opstår der en [[solformørkelse]]. Hver solformørkelse kan kun ses fra en del af overfladen.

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
      <text xml:space="preserve">'''Månen''' er [[Jorden]]s eneste naturlige satellit. Overfladen er dækket af kratere og mørke sletter af gammel lava. Månen lyser ved at kaste lys fra [[Solen]] tilbage, og dens faser skifter, mens den bevæger sig i sin bane.

[[Fil:Moon.jpg|thumb|Fuldmånen set fra [[Jorden]]]]
Månens tiltrækning er den vigtigste årsag til [[tidevand]] på Jorden, og tidevandet udvider langsomt Månens bane. Når den passerer lige mellem Jorden og Solen, opstår der en [[solformørkelse]]. En solformørkelse er derfor kun mulig ved nymåne. I 1969 gik astronauter for første gang rundt mellem kratere på overfladen.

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
      <text xml:space="preserve">'''Solsystemet''' består af [[Solen]] og de himmellegemer, som [[tyngdekraft]]en binder til den. Hertil hører otte [[planet]]er og utallige asteroider og kometer. Solen, systemets eneste [[stjerne]], rummer næsten hele massen.

Solsystemet blev dannet for omkring 4,6 milliarder år siden, da tyngdekraften fik en sky af gas og støv til at falde sammen. De fire indre planeter, fra [[Merkur (planet)|Merkur]] til Mars, består af klippe, mens de ydre er kæmper. Merkur er mindst og Jupiter størst. De fleste kendte asteroider kredser mellem Mars og Jupiter, mens kometer kommer fra de kolde yderområder.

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
      <text xml:space="preserve">En '''planet''' er et stort himmellegeme, der kredser om en [[stjerne]] og er gjort rundt af sin egen [[tyngdekraft]]. Planeter vokser frem i en skive af gas og støv omkring en ung stjerne. Med tiden rydder de deres baner for mindre himmellegemer.

[[Solsystemet]] har otte planeter. [[Merkur (planet)|Merkur]], Venus, [[Jorden]] og Mars består af klippe og metal, mens de fire andre er kæmper med meget gas eller is. Jorden er den største klippeplanet og Merkur den mindste. Uden for Solsystemet har teleskoper fundet tusindvis af planeter omkring andre stjerner.

[[Kategori:Astronomi]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Stjerne</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">En '''stjerne''' er en lysende kugle af varmt plasma, som holdes sammen af [[tyngdekraft]]en. Den nærmeste stjerne er [[Solen]]. Stjerner fødes, når tyngdekraften presser en gassky sammen, og det tiloversblevne stof danner ofte [[planet]]er.

En stjerne får sin energi fra [[kernefusion]], som omdanner brint til helium. Dens masse afgør, hvor længe der er brint nok. Solen vil varme sine planeter i omkring fem milliarder år endnu og ende som en hvid dværg. En stjerne med langt større masse brænder hurtigt ud og eksploderer som en supernova.

[[Kategori:Astronomi]]
[[en:Star]]</text>
    </revision>
  </page>
  <page>
    <title>Tyngdekraft</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Tyngdekraft''' er tiltrækningen mellem alle legemer, der har masse. Kraften vokser med massen og aftager med afstanden. Den samler gasskyer til [[stjerne]]r og holder planeterne i [[Solsystemet]] fast i deres baner. Tiltrækningen fra [[Månen]] skaber [[tidevand]] i havene.

Isaac Newton viste, at en enkelt lov forklarer faldende legemer, tidevand og banerne i Solsystemet. Albert Einstein beskrev senere tyngdekraften som en krumning af rumtiden snarere end en kraft. Ifølge hans teori kan en meget tung stjerne falde sammen til et sort hul.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Kategori:Astronomi]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Tidevand</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Tidevand''' er den regelmæssige stigning og sænkning af vandstanden i havet. Det skyldes [[gravitation]]en fra [[Månen]] og [[Solen]] sammen med [[Jorden]]s rotation. Ved de fleste kyster er der højvande to gange i døgnet.

Da gravitationen aftager med afstanden, trækker Månen stærkere i den nærmeste side af Jorden end i den fjerneste. Når Solen og Månen står på linje, bliver der særlig kraftigt højvande, som kaldes springflod. Også kystens form påvirker tidevandet: I smalle bugter kan vandstanden ændre sig mere end ti meter.

[[Kategori:Astronomi]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Solformørkelse</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">En '''solformørkelse''' opstår, når [[Månen]] passerer mellem [[Jorden]] og [[Solen]] og kaster sin skygge på jordoverfladen. Det sker ikke hver måned, fordi Månens bane hælder, og dens skygge som regel rammer forbi Jorden.

Ved en total solformørkelse dækker Månen hele Solen i nogle minutter, og tilskuere kan se koronaen. Når Månen befinder sig i den fjerne del af sin bane, forbliver en lysende ring synlig. Tilskuere har brug for særlige filtre til at beskytte øjnene, da Solen lyser langt stærkere end koronaen.

[[Kategori:Astronomi]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Merkur (planet)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Merkur''' er den mindste [[planet]] i [[Solsystemet]] og den, der ligger nærmest [[Solen]]. Den fuldfører et omløb på 88 døgn, hurtigere end nogen anden planet. Overfladen er dækket af kratere og minder om [[Månen]]s.

Merkur har en stor kerne af jern, men næsten ingen atmosfære. Uden en atmosfære til at holde på varmen bliver overfladen brændende varm om dagen og iskold om natten. Rumsonder har fundet is i kratere ved polerne, hvor Solen aldrig skinner. Nogle af de ældste kratere opstod, da Solsystemet var ungt.

== Se også ==
* [[Jorden]]

[[Kategori:Astronomi]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitation</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Tyngdekraft" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#VIDERESTILLING [[Tyngdekraft]]</text>
    </revision>
  </page>
</mediawiki>

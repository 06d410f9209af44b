<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="de">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">Datei</namespace>
      <namespace key="10" case="first-letter">Vorlage</namespace>
      <namespace key="14" case="first-letter">Kategorie</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Sonne</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Die '''Sonne''' ist der [[Stern]] im Zentrum des [[Sonnensystem]]s. Sie besteht vor allem aus Wasserstoff und Helium, und ihre [[Gravitation]] hält das Sonnensystem zusammen. Der nächste Planet ist [[Merkur (Planet)|Merkur]], der viel stärker bestrahlt wird als die [[Erde]].

== Energie ==
Wie viele andere Sterne setzt die Sonne Energie frei, indem sie Wasserstoff in Helium umwandelt. Diese Energie verlässt die Oberfläche als Licht, das Merkur nach drei und die Erde nach acht Minuten erreicht. Bei einer totalen [[Sonnenfinsternis]] ist die Oberfläche verdeckt, sodass die Sonnenfinsternis die schwache Korona sichtbar macht.

[[Kategorie:Astronomie]]
[[en:Sun]]</text>
    </revision>
  </page>
  <page>
    <title>Erde</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Die '''Erde''' ist von der [[Sonne]] aus der dritte [[Planet]] und der größte Gesteinskörper im [[Sonnensystem]]. Sie ist der einzige Planet, auf dem Leben bekannt ist. Ozeane bedecken den größten Teil ihrer Oberfläche, und ihre Atmosphäre besteht hauptsächlich aus Stickstoff und Sauerstoff.

Die Erde umrundet die Sonne einmal im Jahr und wird vom [[Mond]] begleitet. Der Mond erzeugt in den Ozeanen die [[Gezeiten]], und die Gezeiten bremsen allmählich die Rotation des Planeten. Verdeckt der Mond die Sonne, entsteht eine [[Sonnenfinsternis]]. Jede Sonnenfinsternis ist nur auf einem Teil der Oberfläche sichtbar.

[[Kategorie:Astronomie]]
[[en:Earth]]</text>
    </revision>
  </page>
  <page>
    <title>Mond</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Der '''Mond''' ist der einzige natürliche Satellit der [[Erde]]. Seine Oberfläche ist von Kratern und dunklen Ebenen aus alter Lava bedeckt. Er wirft das Licht der [[Sonne]] zurück, und seine Phasen wechseln, während er seiner Umlaufbahn folgt.

[[Datei:Moon.jpg|mini|Der Vollmond, von der [[Erde]] aus gesehen]]
Die Anziehung des Mondes ist die Hauptursache der [[Gezeiten]] auf der Erde, und die Gezeiten weiten langsam seine Umlaufbahn. Tritt er genau zwischen Erde und Sonne, entsteht eine [[Sonnenfinsternis]]. Eine Sonnenfinsternis ist daher nur bei Neumond möglich. Im Jahr 1969 gingen erstmals Astronauten zwischen den Kratern umher.

[[Kategorie:Astronomie]]
[[en:Moon]]</text>
    </revision>
  </page>
  <page>
    <title>Sonnensystem</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Das '''Sonnensystem''' besteht aus der [[Sonne]] und den Körpern, die durch [[Gravitation]] an sie gebunden sind. Dazu gehören acht [[Planet]]en sowie zahllose Asteroiden und Kometen. Die Sonne, sein einziger [[Stern]], enthält fast die gesamte Masse.

Das System entstand vor etwa 4,6 Milliarden Jahren, als die Gravitation eine Wolke aus Gas und Staub zusammenfallen ließ. Die vier inneren Planeten von [[Merkur (Planet)|Merkur]] bis Mars bestehen aus Gestein, die äußeren sind Riesen. Merkur ist der kleinste, Jupiter der größte. Die meisten bekannten Asteroiden kreisen zwischen Mars und Jupiter, während Kometen aus den kalten Außenbereichen stammen.

[[Kategorie:Astronomie]]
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
      <text xml:space="preserve">Ein '''Planet''' ist ein großer Himmelskörper, der einen [[Stern]] umkreist und durch seine eigene [[Gravitation]] rund geworden ist. Planeten wachsen in einer Scheibe aus Gas und Staub um einen jungen Stern. Mit der Zeit räumen sie kleinere Himmelskörper aus ihrer Bahn.

Das [[Sonnensystem]] hat acht Planeten. [[Merkur (Planet)|Merkur]], Venus, [[Erde]] und Mars bestehen aus Gestein und Metall, die übrigen vier sind Riesen mit viel Gas oder Eis. Die Erde ist der größte Gesteinsplanet, Merkur der kleinste. Außerhalb des Sonnensystems haben Teleskope Tausende Planeten bei anderen Sternen entdeckt.

[[Kategorie:Astronomie]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Stern</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Ein '''Stern''' ist eine leuchtende Kugel aus heißem Plasma, die von der [[Gravitation]] zusammengehalten wird. Der nächste Stern ist die [[Sonne]]. Sterne entstehen, wenn die Gravitation eine Gaswolke verdichtet, und aus dem übrigen Material bilden sich oft [[Planet]]en.

Ein Stern bezieht seine Energie aus der [[Kernfusion]], die Wasserstoff in Helium umwandelt. Seine Masse bestimmt, wie lange der Wasserstoff reicht. Die Sonne wird ihre Planeten noch etwa fünf Milliarden Jahre wärmen und als Weißer Zwerg enden. Ein Stern mit viel größerer Masse brennt schnell aus und explodiert als Supernova.

[[Kategorie:Astronomie]]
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
      <text xml:space="preserve">Die '''Gravitation''' ist die Anziehung zwischen allen Körpern, die Masse besitzen. Die Kraft wächst mit der Masse und nimmt mit der Entfernung ab. Sie verdichtet Gaswolken zu [[Stern]]en und hält die Planeten des [[Sonnensystem]]s auf ihren Bahnen. Die Anziehung des [[Mond]]es erzeugt die [[Gezeiten]].

Isaac Newton zeigte, dass ein einziges Gesetz den freien Fall, die Gezeiten und die Bahnen im Sonnensystem erklärt. Albert Einstein beschrieb die Gravitation später nicht als Kraft, sondern als Krümmung der Raumzeit. Nach seiner Theorie kann ein sehr schwerer Stern zu einem Schwarzen Loch zusammenstürzen.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Kategorie:Astronomie]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Gezeiten</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Die '''Gezeiten''' sind das regelmäßige Steigen und Fallen des Wasserstands im Meer. Sie entstehen durch die [[Schwerkraft]] von [[Mond]] und [[Sonne]] zusammen mit der Drehung der [[Erde]]. An den meisten Küsten gibt es zweimal täglich Hochwasser.

Weil die Schwerkraft mit der Entfernung abnimmt, zieht der Mond die ihm zugewandte Seite der Erde stärker an als die abgewandte. Stehen Sonne und Mond in einer Linie, steigt das Hochwasser besonders weit. Auch die Form der Küste beeinflusst die Gezeiten: In engen Buchten kann der Wasserstand um mehr als zehn Meter schwanken.

[[Kategorie:Astronomie]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Sonnenfinsternis</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Eine '''Sonnenfinsternis''' entsteht, wenn der [[Mond]] zwischen [[Erde]] und [[Sonne]] tritt und seinen Schatten auf den Boden wirft. Das geschieht nicht jeden Monat, denn die Bahn des Mondes ist geneigt, und der Schatten verfehlt die Erde meistens.

Bei einer totalen Sonnenfinsternis verdeckt der Mond die ganze Sonne für wenige Minuten, und Beobachter können die Korona sehen. Befindet sich der Mond im fernen Teil seiner Bahn, bleibt ein heller Ring sichtbar. Beobachter brauchen besondere Filter zum Schutz der Augen, da die Sonne viel heller ist als die Korona.

[[Kategorie:Astronomie]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Merkur (Planet)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Merkur''' ist der kleinste [[Planet]] im [[Sonnensystem]] und steht der [[Sonne]] am nächsten. Für einen Umlauf braucht er 88 Tage, weniger als jeder andere Planet. Seine Oberfläche ist von Kratern bedeckt und ähnelt der des [[Mond]]es.

Merkur hat einen großen Eisenkern, aber fast keine Atmosphäre. Ohne eine Atmosphäre, die Wärme speichert, wird die Oberfläche tagsüber sehr heiß und nachts eiskalt. Raumsonden fanden Eis in polaren Kratern, in die niemals die Sonne scheint. Einige der ältesten Krater stammen aus der Frühzeit des Sonnensystems.

== Siehe auch ==
* [[Erde]]

[[Kategorie:Astronomie]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Schwerkraft</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Gravitation" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#WEITERLEITUNG [[Gravitation]]</text>
    </revision>
  </page>
</mediawiki>

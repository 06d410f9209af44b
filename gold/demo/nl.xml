<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="nl">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">Bestand</namespace>
      <namespace key="10" case="first-letter">Sjabloon</namespace>
      <namespace key="14" case="first-letter">Categorie</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Zon</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">De '''Zon''' is de [[ster]] in het midden van het [[zonnestelsel]]. Ze bestaat vooral uit waterstof en helium, en haar [[zwaartekracht]] houdt het zonnestelsel bijeen. De dichtstbijzijnde planeet is [[Mercurius (planeet)|Mercurius]], die veel sterkere straling ontvangt dan de [[Aarde]].

== Energie ==
Zoals veel andere sterren maakt de Zon energie vrij door waterstof in helium om te zetten. Die energie verlaat het oppervlak als licht, dat Mercurius in drie minuten bereikt en de Aarde in acht. Tijdens een totale [[zonsverduistering]] is het oppervlak bedekt, zodat de zonsverduistering de zwakke corona zichtbaar maakt.

[[Categorie:Astronomie]]
[[en:Sun]]</text>
    </revision>
  </page>
  <page>
    <title>Aarde</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">De '''Aarde''' is de derde [[planeet]] vanaf de [[Zon]] en het grootste rotsachtige hemellichaam in het [[zonnestelsel]]. Het is de enige planeet waarop leven bekend is. Oceanen bedekken het grootste deel van het oppervlak, en de atmosfeer bevat vooral stikstof en zuurstof.

De Aarde draait om de Zon en heeft één natuurlijke satelliet, de [[Maan]]. De Maan veroorzaakt [[getijde]]n in de oceanen, en de getijden vertragen geleidelijk de rotatie van de planeet. Als de Maan de Zon bedekt, ontstaat een [[zonsverduistering]]. Elke zonsverduistering is slechts op een deel van het oppervlak te zien.

[[Categorie:Astronomie]]
[[en:Earth]]</text>
    </revision>
  </page>
  <page>
    <title>Maan</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">De '''Maan''' is de enige natuurlijke satelliet van de [[Aarde]]. Haar oppervlak is bedekt met kraters en donkere vlakten van oude lava. Ze weerkaatst het licht van de [[Zon]], en haar schijngestalten wisselen terwijl ze haar baan doorloopt.

[[Bestand:Moon.jpg|miniatuur|De volle maan gezien vanaf de [[Aarde]]]]
De aantrekking van de Maan is de belangrijkste oorzaak van de [[getijde]]n op Aarde, en de getijden maken haar baan langzaam wijder. Als ze precies tussen de Aarde en de Zon staat, ontstaat een [[zonsverduistering]]. Een zonsverduistering is dus alleen bij nieuwe maan mogelijk. In 1969 liepen er voor het eerst astronauten tussen de kraters.

[[Categorie:Astronomie]]
[[en:Moon]]</text>
    </revision>
  </page>
  <page>
    <title>Zonnestelsel</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Het '''zonnestelsel''' bestaat uit de [[Zon]] en de hemellichamen die door [[zwaartekracht]] aan haar gebonden zijn: acht [[planeet|planeten]] en talloze planetoïden en kometen. De Zon, de enige [[ster]], bevat bijna alle massa.

Het stelsel ontstond ongeveer 4,6 miljard jaar geleden, toen de zwaartekracht een wolk van gas en stof liet instorten. De vier binnenste planeten, van [[Mercurius (planeet)|Mercurius]] tot Mars, zijn rotsachtig, de buitenste zijn reuzen. Mercurius is de kleinste en Jupiter de grootste. De meeste bekende planetoïden draaien tussen Mars en Jupiter, terwijl kometen uit de koude buitengebieden komen.

[[Categorie:Astronomie]]
[[en:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Planeet</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Een '''planeet''' is een groot hemellichaam dat om een [[ster]] draait en door zijn eigen [[zwaartekracht]] rond is geworden. Planeten groeien in een schijf van gas en stof rond een jonge ster. Na verloop van tijd vegen ze hun baan schoon.

Het [[zonnestelsel]] telt acht planeten. [[Mercurius (planeet)|Mercurius]], Venus, de [[Aarde]] en Mars bestaan uit gesteente en metaal, terwijl de andere vier reuzen zijn met veel gas of ijs. De Aarde is de grootste rotsachtige planeet en Mercurius de kleinste. Buiten het zonnestelsel hebben telescopen duizenden planeten bij andere sterren ontdekt.

[[Categorie:Astronomie]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Ster</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Een '''ster''' is een lichtgevende bol van heet plasma die door [[zwaartekracht]] bijeen wordt gehouden. De dichtstbijzijnde ster is de [[Zon]]. Sterren ontstaan wanneer de zwaartekracht een gaswolk samenperst, en uit het overgebleven materiaal vormen zich vaak [[planeet|planeten]].

Een ster haalt haar energie uit [[kernfusie]], die waterstof in helium omzet. Haar massa bepaalt hoe lang de waterstof meegaat. De Zon zal haar planeten nog ongeveer vijf miljard jaar verwarmen en als witte dwerg eindigen. Een ster met een veel grotere massa brandt snel op en ontploft als supernova.

[[Categorie:Astronomie]]
[[en:Star]]</text>
    </revision>
  </page>
  <page>
    <title>Zwaartekracht</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">De '''zwaartekracht''' is de aantrekking tussen alle voorwerpen met massa. De kracht groeit met de massa en neemt af met de afstand. Ze trekt gaswolken samen tot [[ster]]ren en houdt de planeten van het [[zonnestelsel]] in hun banen. De aantrekking van de [[Maan]] veroorzaakt de [[getijde]]n.

Isaac Newton toonde aan dat één wet vallende voorwerpen, de getijden en de banen in het zonnestelsel verklaart. Albert Einstein beschreef de zwaartekracht later als een kromming van de ruimtetijd. Volgens zijn theorie kan een zeer zware ster instorten tot een zwart gat.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Categorie:Astronomie]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Getijde</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Het '''getijde''' is het regelmatige stijgen en dalen van de waterstand op zee. Getijden ontstaan door de [[gravitatie]] van de [[Maan]] en de [[Zon]], samen met de draaiing van de [[Aarde]]. Aan de meeste kusten is het tweemaal per dag hoogwater.

Omdat de gravitatie met de afstand afneemt, trekt de Maan harder aan de nabije kant van de Aarde dan aan de verre kant. Staan Zon en Maan op één lijn, dan komt het hoogwater hoger dan gewoonlijk. Ook de vorm van de kust telt: in sommige baaien wisselt de waterstand meer dan tien meter.

[[Categorie:Astronomie]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Zonsverduistering</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Een '''zonsverduistering''' ontstaat wanneer de [[Maan]] tussen de [[Aarde]] en de [[Zon]] schuift en haar schaduw op de grond werpt. Dat gebeurt niet elke maand, want de baan van de Maan helt en de schaduw mist de Aarde meestal.

Bij een totale zonsverduistering bedekt de Maan enkele minuten de hele Zon, en kunnen waarnemers de corona zien. Staat de Maan in het verre deel van haar baan, dan blijft een heldere ring zichtbaar. Waarnemers hebben speciale filters nodig om hun ogen te beschermen, omdat de Zon veel feller is dan de corona.

[[Categorie:Astronomie]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Mercurius (planeet)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Mercurius''' is de kleinste [[planeet]] van het [[zonnestelsel]] en staat het dichtst bij de [[Zon]]. Hij voltooit zijn baan in 88 dagen, sneller dan elke andere planeet. Het oppervlak is bedekt met kraters en lijkt op dat van de [[Maan]].

Mercurius heeft een grote ijzeren kern maar vrijwel geen atmosfeer. Zonder een atmosfeer die warmte vasthoudt, is het oppervlak overdag gloeiend heet en in de nacht ijskoud. Ruimtesondes vonden ijs in kraters bij de polen, waar de Zon nooit schijnt. De oudste kraters dateren uit de begintijd van het zonnestelsel.

== Zie ook ==
* [[Aarde]]

[[Categorie:Astronomie]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitatie</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Zwaartekracht" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#DOORVERWIJZING [[Zwaartekracht]]</text>
    </revision>
  </page>
</mediawiki>

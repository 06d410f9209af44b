<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="fi">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">Tiedosto</namespace>
      <namespace key="10" case="first-letter">Malline</namespace>
      <namespace key="14" case="first-letter">Luokka</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Aurinko</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Aurinko''' on [[aurinkokunta|aurinkokunnan]] keskellä sijaitseva [[tähti]]. Se koostuu enimmäkseen vedystä ja heliumista, ja sen [[painovoima]] pitää aurinkokunnan koossa. Lähin planeetta on [[Merkurius (planeetta)|Merkurius]], johon osuu paljon voimakkaampaa säteilyä kuin [[Maa]]han.

== Energia ==
Monen muun tähden tavoin Aurinko vapauttaa energiaa muuttamalla ytimessään vetyä heliumiksi. Energia poistuu pinnalta valona, joka saavuttaa Merkuriuksen kolmessa ja Maan kahdeksassa minuutissa. Täydellisen [[auringonpimennys|auringonpimennyksen]] aikana kirkas pinta peittyy, joten auringonpimennys tuo himmeän koronan näkyviin.

[[Luokka:Tähtitiede]]
[[en:Sun]]</text>
    </revision>
  </page>
  <page>
    <title>Maa</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Maa''' on [[Aurinko|Auringosta]] lukien kolmas [[planeetta]] ja [[aurinkokunta|aurinkokunnan]] suurin kivinen kappale. Se on ainoa planeetta, jolla tiedetään olevan elämää. Valtameret peittävät suurimman osan sen pinnasta, ja ilmakehä koostuu pääasiassa typestä ja hapesta.

Maa kiertää Auringon kerran vuodessa, ja sen ainoa luonnollinen kiertolainen on [[Kuu]]. Kuu aiheuttaa valtamerissä [[vuorovesi|vuoroveden]], ja vuorovesi hidastaa vähitellen planeetan pyörimistä. Kun Kuu peittää Auringon, syntyy [[auringonpimennys]]. Kukin auringonpimennys näkyy vain osassa Maan pintaa.

[[Luokka:Tähtitiede]]
[[en:Earth]]</text>
    </revision>
  </page>
  <page>
    <title>Kuu</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Kuu''' on [[Maa]]n ainoa luonnollinen kiertolainen. Sen pintaa peittävät kraatterit ja muinaisesta laavasta syntyneet tummat tasangot. Kuu heijastaa [[Aurinko|Auringon]] valoa, ja sen vaiheet vaihtuvat sen edetessä radallaan.

[[Tiedosto:Moon.jpg|pienoiskuva|Täysikuu [[Maa]]sta nähtynä]]
Kuun vetovoima on [[vuorovesi|vuoroveden]] tärkein syy, ja vuorovesi puolestaan laajentaa hitaasti Kuun rataa. Kun Kuu kulkee suoraan Maan ja Auringon välistä, syntyy [[auringonpimennys]]. Siksi auringonpimennys on mahdollinen vain uudenkuun aikaan. Astronautit kävelivät pinnalla kraatterien keskellä ensimmäisen kerran vuonna 1969.

[[Luokka:Tähtitiede]]
[[en:Moon]]</text>
    </revision>
  </page>
  <page>
    <title>Aurinkokunta</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Aurinkokunta''' koostuu [[Aurinko|Auringosta]] ja kappaleista, jotka [[painovoima]] sitoo siihen. Niihin kuuluu kahdeksan [[planeetta]]a sekä lukemattomia asteroideja ja komeettoja. Aurinko on järjestelmän ainoa [[tähti]] ja sisältää lähes kaiken sen massan.

Aurinkokunta syntyi noin 4,6 miljardia vuotta sitten, kun painovoima luhisti kaasu- ja pölypilven. Neljä sisintä planeettaa [[Merkurius (planeetta)|Merkuriuksesta]] Marsiin ovat kivisiä, ulommat taas jättiläisiä. Merkurius on planeetoista pienin ja Jupiter suurin. Useimmat tunnetut asteroidit kiertävät Marsin ja Jupiterin välissä, mutta komeetat tulevat kylmiltä ulkoalueilta.

[[Luokka:Tähtitiede]]
[[en:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Planeetta</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Planeetta''' on suuri taivaankappale, joka kiertää [[tähti|tähteä]] ja jonka sen oma [[painovoima]] on muovannut pyöreäksi. Planeetat kasvavat nuorta tähteä ympäröivässä kaasun ja pölyn kiekossa. Ajan mittaan ne raivaavat pienemmät taivaankappaleet radaltaan.

[[Aurinkokunta|Aurinkokunnassa]] on kahdeksan planeettaa. [[Merkurius (planeetta)|Merkurius]], Venus, [[Maa]] ja Mars koostuvat kivestä ja metallista, kun taas muut neljä ovat runsaasti kaasua tai jäätä sisältäviä jättiläisiä. Maa on kiviplaneetoista suurin ja Merkurius pienin. Aurinkokunnan ulkopuolelta on löydetty kaukoputkilla tuhansia muita tähtiä kiertäviä planeettoja.

[[Luokka:Tähtitiede]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Tähti</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Tähti''' on kuumasta plasmasta koostuva loistava pallo, jota [[painovoima]] pitää koossa. Lähin tähti on [[Aurinko]]. Tähtiä syntyy, kun painovoima puristaa kaasupilveä kokoon, ja yli jäävästä aineesta muodostuu usein [[planeetta|planeettoja]].

Tähti saa energiansa [[ydinfuusio]]sta, jossa vety muuttuu heliumiksi. Tähden massa ratkaisee, kuinka kauan vety riittää. Aurinko lämmittää planeettojaan vielä noin viisi miljardia vuotta ja päätyy lopulta valkoiseksi kääpiöksi. Jos massa on paljon suurempi, tähti palaa nopeasti loppuun ja räjähtää supernovana.

[[Luokka:Tähtitiede]]
[[en:Star]]</text>
    </revision>
  </page>
  <page>
    <title>Painovoima</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Painovoima''' on vetovoima kaikkien sellaisten kappaleiden välillä, joilla on massa. Se voimistuu massan kasvaessa ja heikkenee etäisyyden myötä. Painovoima kokoaa kaasupilvet [[tähti|tähdiksi]] ja pitää [[aurinkokunta|aurinkokunnan]] planeetat radoillaan. [[Kuu]]n vetovoima aiheuttaa valtamerissä [[vuorovesi|vuoroveden]].

Isaac Newton osoitti, että sama laki selittää kappaleiden putoamisen, vuoroveden ja aurinkokunnan radat. Albert Einstein kuvasi myöhemmin painovoiman aika-avaruuden kaareutumisena. Hänen teoriansa mukaan hyvin raskas tähti voi elämänsä lopussa luhistua mustaksi aukoksi.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Luokka:Tähtitiede]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Vuorovesi</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Vuorovesi''' on merenpinnan säännöllistä nousua ja laskua. Sen aiheuttavat [[Kuu]]n ja [[Aurinko|Auringon]] [[gravitaatio]] sekä [[Maa]]n pyöriminen. Useimmilla rannikoilla nousuvesi toistuu kaksi kertaa vuorokaudessa.

Koska gravitaatio heikkenee etäisyyden kasvaessa, Kuu vetää Maan lähempää puolta voimakkaammin kuin kauempaa puolta. Kun Aurinko ja Kuu ovat samalla linjalla, nousuvesi on tavallista korkeampi, ja ilmiötä kutsutaan tulvavuokseksi. Myös rannikon muoto vaikuttaa vuoroveteen: kapeissa lahdissa merenpinnan korkeus voi vaihdella yli kymmenen metriä.

[[Luokka:Tähtitiede]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Auringonpimennys</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Auringonpimennys''' syntyy, kun [[Kuu]] kulkee [[Maa]]n ja [[Aurinko|Auringon]] välistä ja sen varjo osuu maanpinnalle. Pimennystä ei tapahdu joka kuukausi, sillä Kuun rata on kallellaan ja varjo kulkee yleensä Maan ohi.

Täydellisessä auringonpimennyksessä Kuu peittää koko Auringon muutamaksi minuutiksi, ja havaitsijat voivat nähdä koronan. Kun Kuu on ratansa kaukaisessa osassa, näkyviin jää kirkas rengas. Havaitsijat tarvitsevat silmiensä suojaksi erityisiä suodattimia, koska Aurinko on paljon kirkkaampi kuin korona.

[[Luokka:Tähtitiede]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Merkurius (planeetta)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Merkurius''' on [[aurinkokunta|aurinkokunnan]] pienin ja [[Aurinko]]a lähin [[planeetta]]. Se kiertää ratansa 88 vuorokaudessa, nopeammin kuin mikään muu planeetta. Sen pinta on kraatterien peitossa ja muistuttaa [[Kuu]]n pintaa.

Merkuriuksella on suuri rautaydin mutta ei juuri lainkaan kaasukehää. Koska kaasukehä ei varastoi lämpöä, pinta on päivällä polttavan kuuma ja yöllä jäätävän kylmä. Luotaimet ovat löytäneet jäätä napojen kraattereista, joihin Aurinko ei koskaan paista. Vanhimmat kraatterit ovat peräisin aurinkokunnan varhaisilta ajoilta.

== Katso myös ==
* [[Maa]]

[[Luokka:Tähtitiede]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitaatio</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Painovoima" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#OHJAUS [[Painovoima]]</text>
    </revision>
  </page>
</mediawiki>

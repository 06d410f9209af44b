<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="pt">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">Ficheiro</namespace>
      <namespace key="10" case="first-letter">Predefinição</namespace>
      <namespace key="14" case="first-letter">Categoria</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Sol</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">O '''Sol''' é a [[estrela]] situada no centro do [[Sistema Solar]]. É composto sobretudo de hidrogênio e hélio, e sua [[gravidade]] mantém o Sistema Solar unido. O planeta mais próximo é [[Mercúrio (planeta)|Mercúrio]], que recebe radiação mais intensa do que a [[Terra]].

== Energia ==
Como muitas estrelas, o Sol libera energia ao transformar hidrogênio em hélio. Essa energia deixa a superfície como luz, que chega a Mercúrio em três minutos e à Terra em oito. Durante um [[eclipse solar]] total a superfície fica oculta, e por isso o eclipse solar revela a coroa.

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
      <text xml:space="preserve">A '''Terra''' é o terceiro [[planeta]] a partir do [[Sol]] e o maior corpo rochoso do [[Sistema Solar]]. É o único planeta onde se conhece vida. Os oceanos cobrem grande parte da superfície, e a atmosfera contém principalmente nitrogênio e oxigênio.

A Terra gira em torno do Sol e tem um satélite natural, a [[Lua]]. A Lua provoca [[maré]]s nos oceanos, e as marés retardam lentamente a rotação do planeta. Quando a Lua esconde o Sol, ocorre um [[eclipse solar]]. Cada eclipse solar é visível apenas de uma parte da superfície.

[[Categoria:Astronomia]]
[[en:Earth]]</text>
    </revision>
  </page>
  <page>
    <title>Lua</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">A '''Lua''' é o único satélite natural da [[Terra]]. Sua superfície é coberta de crateras e planícies escuras de lava antiga. Ela reflete a luz do [[Sol]], e suas fases mudam à medida que percorre sua órbita.

[[Ficheiro:Moon.jpg|miniaturadaimagem|A lua cheia vista da [[Terra]]]]
A atração da Lua é a principal causa das [[maré]]s na Terra, e as marés alargam lentamente sua órbita. Quando ela passa exatamente entre a Terra e o Sol, ocorre um [[eclipse solar]]. Por isso, um eclipse solar só é possível na lua nova. Os primeiros astronautas caminharam entre as crateras em 1969.

[[Categoria:Astronomia]]
[[en:Moon]]</text>
    </revision>
  </page>
  <page>
    <title>Sistema Solar</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">O '''Sistema Solar''' é formado pelo [[Sol]] e pelos corpos ligados a ele pela [[gravidade]]: oito [[planeta]]s e inúmeros asteroides e cometas. O Sol, sua única [[estrela]], concentra quase toda a massa.

O sistema nasceu há cerca de 4,6 bilhões de anos, quando a gravidade fez colapsar uma nuvem de gás e poeira. Os quatro planetas interiores, de [[Mercúrio (planeta)|Mercúrio]] a Marte, são rochosos, e os exteriores são gigantes. Mercúrio é o menor e Júpiter o maior. A maioria dos asteroides conhecidos orbita entre Marte e Júpiter, enquanto os cometas vêm de regiões distantes.

[[Categoria:Astronomia]]
[[en:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Planeta</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Um '''planeta''' é um corpo grande que orbita uma [[estrela]] e foi arredondado pela própria [[gravidade]]. Os planetas crescem num disco de gás e poeira em torno de uma estrela jovem. Com o tempo, afastam de sua órbita os corpos menores.

O [[Sistema Solar]] tem oito planetas. [[Mercúrio (planeta)|Mercúrio]], Vênus, a [[Terra]] e Marte são feitos de rocha e metal, enquanto os outros são gigantes ricos em gás ou gelo. A Terra é o maior planeta rochoso e Mercúrio o menor. Fora do Sistema Solar, os telescópios já descobriram milhares de planetas.

[[Categoria:Astronomia]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Estrela</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Uma '''estrela''' é uma esfera luminosa de plasma quente mantida coesa pela [[gravidade]]. A estrela mais próxima é o [[Sol]]. As estrelas nascem quando a gravidade comprime uma nuvem de gás, e o material restante costuma formar [[planeta]]s.

Uma estrela obtém energia da [[fusão nuclear]], que transforma hidrogênio em hélio. Sua massa determina quanto tempo dura o hidrogênio. O Sol aquecerá seus planetas por mais uns cinco bilhões de anos e terminará como anã branca. Uma estrela de massa muito maior se esgota depressa e explode como supernova.

[[Categoria:Astronomia]]
[[en:Star]]</text>
    </revision>
  </page>
  <page>
    <title>Gravidade</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">A '''gravidade''' é a atração entre todos os corpos que têm massa. Essa força aumenta com a massa e diminui com a distância. Ela condensa nuvens de gás em [[estrela]]s e mantém os planetas do [[Sistema Solar]] em suas órbitas. A atração da [[Lua]] provoca as [[maré]]s.

Isaac Newton mostrou que uma única lei explica a queda dos corpos, as marés e as órbitas do Sistema Solar. Albert Einstein descreveu depois a gravidade como uma curvatura do espaço-tempo. Segundo sua teoria, uma estrela muito massiva pode colapsar e formar um buraco negro.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Categoria:Astronomia]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Maré</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">A '''maré''' é a subida e descida regular do nível do mar. É causada pela [[gravitação]] da [[Lua]] e do [[Sol]], junto com a rotação da [[Terra]]. Na maioria das costas há maré alta duas vezes por dia.

Como a gravitação diminui com a distância, a Lua atrai mais o lado próximo da Terra do que o lado oposto. Quando o Sol e a Lua se alinham, a maré alta sobe mais que o habitual. A forma da costa também influi: em algumas baías, o nível do mar varia mais de dez metros.

[[Categoria:Astronomia]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Eclipse solar</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Um '''eclipse solar''' ocorre quando a [[Lua]] passa entre a [[Terra]] e o [[Sol]] e projeta sua sombra no chão. Isso não acontece todo mês, porque a órbita da Lua é inclinada e a sombra geralmente não atinge a Terra.

Num eclipse total, a Lua cobre todo o Sol por alguns minutos, e os observadores podem ver a coroa. Se a Lua está na parte distante de sua órbita, um anel brilhante continua visível. Os observadores precisam de filtros para proteger os olhos, pois o Sol brilha muito mais do que a coroa.

[[Categoria:Astronomia]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Mercúrio (planeta)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Mercúrio''' é o menor [[planeta]] do [[Sistema Solar]] e o mais próximo do [[Sol]]. Completa uma órbita em 88 dias, mais depressa que qualquer outro planeta. Sua superfície é coberta de crateras e lembra a da [[Lua]].

Mercúrio tem um grande núcleo de ferro, mas quase não possui atmosfera. Sem uma atmosfera que retenha o calor, a superfície é escaldante de dia e gelada à noite. Sondas espaciais encontraram gelo em crateras polares que o Sol nunca ilumina. As crateras mais antigas datam dos primórdios do Sistema Solar.

== Ver também ==
* [[Terra]]

[[Categoria:Astronomia]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitação</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Gravidade" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#REDIRECIONAMENTO [[Gravidade]]</text>
    </revision>
  </page>
</mediawiki>
